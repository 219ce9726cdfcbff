// A graph's elementwise functions and copies.
#include <bit>
#include <numbers>

#include "tests/support/graph_reference.h"
#include "tests/support/graph_run.h"
#include "tests/support/ulps.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

struct Function {
  const char* type;
  double (*exact)(double);
  double ulps;
  double absolute = 0;  // for those whose formula cancels
  double largest = kInfinity;
};

double exact_gelu(double x) { return 0.5 * x * (1 + std::erf(x / std::numbers::sqrt2)); }

// MinGW reduces an angle with too few digits of pi, so there the reference holds only for small
// ones.
#ifdef _WIN32
constexpr double kLargestAngle = 1e6;
#else
constexpr double kLargestAngle = kInfinity;
#endif

const Function kFunctions[] = {
    {"Neg", [](double x) { return -x; }, 0},
    {"Abs", [](double x) { return std::abs(x); }, 0},
    {"Sign", [](double x) { return std::abs(x) > 0 ? std::copysign(1, x) : x; }, 0},
    {"Floor", [](double x) { return std::floor(x); }, 0},
    {"Ceil", [](double x) { return std::ceil(x); }, 0},
    {"Round", [](double x) { return std::nearbyint(x); }, 0},
    {"Relu", [](double x) { return x < 0 ? 0 : x; }, 0},
    {"LeakyRelu", [](double x) { return x < 0 ? x * double{0.01F} : x; }, 0.5},
    {"Sqrt", [](double x) { return std::sqrt(x); }, 0.5},
    {"Reciprocal", [](double x) { return 1 / x; }, 0.5},
    {"Exp", [](double x) { return std::exp(x); }, 1.5},
    {"Log", [](double x) { return std::log(x); }, 1.5},
    {"Erf", [](double x) { return std::erf(x); }, 2},
    {"Sin", [](double x) { return std::sin(x); }, 1, 0, kLargestAngle},
    {"Cos", [](double x) { return std::cos(x); }, 1, 0, kLargestAngle},
    {"Atan", [](double x) { return std::atan(x); }, 3},
    {"Sigmoid", exact_sigmoid, 4},
    {"Tanh", exact_tanh, 4},
    {"Softplus", exact_softplus, 4},
    {"Elu", [](double x) { return x < 0 ? std::expm1(x) : x; }, 4},
    {"Gelu", exact_gelu, 4, 4e-7},
    {"HardSwish", [](double x) { return x * std::clamp(x / 6 + 0.5, 0.0, 1.0); }, 4, 4e-7},
};

const std::vector<double> kSpecial{0,  -0.0, 1, -1, 0.5,       -0.5,       2,
                                   -2, 2.5,  3, -3, kInfinity, -kInfinity, kNan};

// Past the largest float a result is infinite.
double overflowing(double exact) {
  return std::isinf(static_cast<float>(exact)) ? exact * kInfinity : exact;
}

// Numbers of every size, and many more of the usual sizes.
Array sweep() {
  Array x = Net().floats({4000}, 8);
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 214'741) {
    if (const auto value = std::bit_cast<float>(static_cast<uint32_t>(bits));
        std::isnormal(value)) {
      x.values.push_back(value);
    }
  }
  for (int quarter = 1; quarter < 400; ++quarter) {
    x.values.push_back(static_cast<float>(quarter * std::numbers::pi / 2));
  }
  x.values.insert(x.values.end(), kSpecial.begin(), kSpecial.end());
  x.shape = {std::ssize(x.values)};
  return x;
}

void check_accurate(const Function& function, const Array& x, const Array& y) {
  REQUIRE(y.shape == x.shape);
  for (std::size_t i = 0; i < x.values.size(); ++i) {
    if (std::abs(x.values[i]) > function.largest) {
      continue;
    }
    const double want = overflowing(function.exact(x.values[i]));
    const double ulps = ulps_off(static_cast<float>(y.values[i]), want);
    // Next to the smallest normal number a formula's terms are denormal, and so count as zero.
    const double absolute = std::max(function.absolute, function.ulps < 1 ? 0 : 0x1p-124);
    if (ulps > function.ulps && !(std::abs(y.values[i] - want) < absolute)) {
      FAIL_CHECK(function.type << '(' << x.values[i] << ") is " << y.values[i] << ", " << ulps
                               << " ulps from " << want);
      return;
    }
  }
}

struct Operation {
  const char* type;
  double (*exact)(double, double);
  double ulps = 0.5;
};

const Operation kOperations[] = {
    {"Add", [](double x, double y) { return x + y; }},
    {"Sub", [](double x, double y) { return x - y; }},
    {"Mul", [](double x, double y) { return x * y; }},
    {"Div", [](double x, double y) { return x / y; }},
    {"Pow", [](double x, double y) { return std::pow(x, y); }, 1},
    {"Min", [](double x, double y) { return x < y || std::isnan(x) ? x : y; }},
    {"Max", [](double x, double y) { return x > y || std::isnan(x) ? x : y; }},
    {"Equal", [](double x, double y) -> double { return x == y; }},
    {"Less", [](double x, double y) -> double { return x < y; }},
    {"GreaterOrEqual", [](double x, double y) -> double { return x >= y; }},
};

void check_operation(const Operation& operation, const Array& a, const Array& b,
                     const Shape& shape) {
  Net net;
  const Array y = compute(net, net.op(operation.type, {net.input(a), net.input(b)}));
  const Array want = tabulate(
      shape, [&](const Shape& i) { return overflowing(operation.exact(at(a, i), at(b, i))); });
  CAPTURE(operation.type, a.shape, b.shape);
  REQUIRE(y.shape == shape);
  for (std::size_t i = 0; i < y.values.size(); ++i) {
    if (ulps_off(static_cast<float>(y.values[i]), want.values[i]) > operation.ulps) {
      FAIL("element " << i << " is " << y.values[i] << ", not " << want.values[i]);
    }
  }
}

constexpr lanemath_dtype kTypes[] = {LANEMATH_FLOAT32, LANEMATH_FLOAT64, LANEMATH_INT64,
                                     LANEMATH_INT32,   LANEMATH_INT8,    LANEMATH_UINT8};

}  // namespace

TEST_CASE("a graph's functions keep their stated errors, and fold to the same bits", "[graph]") {
  const Array x = sweep();
  for (const Function& function : kFunctions) {
    Net net;
    const Array y = compute(net, net.op(function.type, {net.input(x)}));
    check_accurate(function, x, y);
    Net folded;
    CAPTURE(function.type);
    CHECK(compute(folded, folded.op(function.type, {folded.constant(x)})) == y);
  }
}

TEST_CASE("a graph's functions take every length and address", "[graph]") {
  for (const Function& function : kFunctions) {
    const Graph graph = load_graph(onnx::model(
        onnx::input("x", {-1}) + onnx::node(function.type, {"x"}, {"y"}) + onnx::output("y"), 21));
    for (const int length : every_length()) {
      const Array x = Net().floats({length}, 4);
      const Plan plan = make_plan(graph, {x});
      const Array y = run_plan(plan, {x}).front();
      check_accurate(function, x, y);
      for (const Placement placement :
           length % 16 == 3 ? every_placement() : std::vector{kAtStart}) {
        REQUIRE(run_plan(plan, {x}, placement).front() == y);
      }
    }
  }
}

TEST_CASE("a graph's operations broadcast, and follow IEEE on special values", "[graph]") {
  Net numbers;
  const auto count = std::ssize(kSpecial);
  for (const Operation& operation : kOperations) {
    check_operation(operation, {{count, 1}, kSpecial}, {{count}, kSpecial}, {count, count});
    check_operation(operation, numbers.floats({5000}, 64), numbers.floats({5000}, 32), {5000});
    for (const int64_t n : {0, 1, 3, 16, 37}) {
      for (const Shape& part : {Shape{}, {n}, {3, 1}, {2, 1, n}, {2, 3, n}}) {
        check_operation(operation, numbers.floats({2, 3, n}), numbers.floats(part), {2, 3, n});
        check_operation(operation, numbers.floats(part), numbers.floats({2, 3, n}), {2, 3, n});
      }
    }
  }
}

TEST_CASE("a constant exponent gives what any other does", "[graph]") {
  const Array x{{std::ssize(kSpecial)}, kSpecial};
  for (const double exponent : {0.0, 1.0, 2.0, 3.0, -1.0, 0.25}) {
    Net net;
    CAPTURE(exponent);
    require_near(compute(net, net.op("Pow", {net.input(x), net.scalar(exponent)})),
                 tabulate(x.shape, [&](const Shape& i) { return std::pow(at(x, i), exponent); }),
                 2e-7);
  }
}

TEST_CASE("a chain of elementwise nodes is right across its blocks", "[graph]") {
  for (const Shape& shape : {Shape{1, 1}, {3, 5}, {700, 7}, {3, 4099}}) {
    Net net;
    const Array x = net.floats(shape);
    const Array row = net.floats({shape[1]});
    const Array column = net.floats({shape[0], 1});
    const std::string sum =
        net.op("Add", {net.op("Mul", {net.input(x), net.input(row)}), net.input(column)});
    const std::string scaled =
        net.op("Mul", {net.op("Sub", {sum, net.constant(row)}), net.scalar(3)});
    const std::string held = net.op("Clip", {scaled, net.scalar(-1), net.scalar(2)});
    const std::string swish = net.op("Mul", {held, net.op("Sigmoid", {held})});
    const Array y =
        compute(net, net.op("Where", {net.op("Less", {net.input(x), net.scalar(0)}), swish, sum}));
    const auto exact = [&](const Shape& i) {
      const double first = at(x, i) * at(row, i) + at(column, i);
      const double second = std::clamp((first - at(row, i)) * 3, -1.0, 2.0);
      return at(x, i) < 0 ? second * exact_sigmoid(second) : first;
    };
    require_near(y, tabulate(shape, exact), 1e-6);
  }
}

TEST_CASE("a graph transposes and reverses every type", "[graph]") {
  for (const lanemath_dtype dtype : kTypes) {
    for (const int64_t rows : {0, 1, 3, 4, 9, 16, 35}) {
      for (const int64_t columns : {1, 2, 4, 7, 17, 32}) {
        CAPTURE(dtype, rows, columns);
        Net net;
        const Array x = net.whole_numbers({2, rows, columns}, 0, 127, dtype);
        const std::string input = net.input(x);
        const std::string turned = net.op("Transpose", {input}, onnx::integers("perm", {0, 2, 1}));
        require_near(compute(net, turned, rows % 2 == 0 ? kAtEnd : kAtStart),
                     tabulate({2, columns, rows}, [&](const Shape& i) {
                       return at(x, {i[0], i[2], i[1]});
                     }));
        const std::string back = net.op(
            "Slice", {input, net.list({-1}), net.list({-99}), net.list({2}), net.list({-2})});
        require_near(compute(net, back),
                     tabulate({2, rows, (columns + 1) / 2}, [&](const Shape& i) {
                       return at(x, {i[0], i[1], columns - 1 - 2 * i[2]});
                     }));
      }
    }
  }
}

TEST_CASE("a graph casts between every two types", "[graph]") {
  for (const lanemath_dtype from : kTypes) {
    for (const lanemath_dtype to : kTypes) {
      for (const int64_t length : {0, 1, 15, 16, 67}) {
        CAPTURE(from, to, length);
        Net net;
        const int least = from == LANEMATH_UINT8 || to == LANEMATH_UINT8 ? 0 : -128;
        const int most = from == LANEMATH_INT8 || to == LANEMATH_INT8 ? 127 : 255;
        Array x = net.whole_numbers({length}, least, most, from);
        const Array y =
            compute(net, net.op("Cast", {net.input(x)}, onnx::integer("to", onnx_type(to))));
        x.dtype = to;
        REQUIRE(y == x);
      }
    }
  }
}

TEST_CASE("quantizing rounds halves to even, and saturates", "[graph]") {
  for (const auto& [dtype, least] : {std::pair{LANEMATH_UINT8, 0.0}, {LANEMATH_INT8, -128.0}}) {
    Net net;
    Array x = net.whole_numbers({1001}, -700, 700);
    x.values[0] = kInfinity;
    x.values[1] = -kInfinity;
    const std::string y =
        net.op("QuantizeLinear", {net.input(x), net.scalar(4), net.scalar(7, dtype)});
    require_near(compute(net, y), tabulate(x.shape, [&, low = least](const Shape& i) {
                   return std::clamp(std::nearbyint(at(x, i) / 4) + 7, low, low + 255);
                 }));
  }
}

TEST_CASE("dividing integers by zero does not trap", "[graph]") {
  for (const char* type : {"Div", "Mod"}) {
    Net net;
    const Array x{{3}, {7, INT32_MIN, 9}, LANEMATH_INT32};
    const Array divisors{{3}, {0, -1, 2}, LANEMATH_INT32};
    CHECK(compute(net, net.op(type, {net.input(x), net.input(divisors)})).values[2] ==
          (*type == 'D' ? 4 : 1));
  }
}
