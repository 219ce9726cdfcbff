// A graph's reductions, norms and spectra.
#include <complex>
#include <numbers>
#include <numeric>

#include "tests/support/graph_reference.h"
#include "tests/support/graph_run.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

using Group = std::vector<double>;

double sum_of(const Group& group) { return std::accumulate(group.begin(), group.end(), 0.0); }
double mean_of(const Group& group) {
  return group.empty() ? 0 : sum_of(group) / static_cast<double>(group.size());
}

template <class Function>
Group mapped(Group group, Function function) {
  std::ranges::transform(group, group.begin(), function);
  return group;
}

double largest_of(const Group& group) {
  return std::accumulate(group.begin(), group.end(), double{-kInfinity}, [](double most, double x) {
    return x > most || std::isnan(x) ? x : most;
  });
}

double log_sum_exp(const Group& group) {
  return std::log(sum_of(mapped(group, [](double x) { return std::exp(x); })));
}

const std::pair<const char*, double (*)(const Group&)> kReductions[] = {
    {"ReduceSum", sum_of},
    {"ReduceMean", mean_of},
    {"ReduceMax", largest_of},
    {"ReduceMin", [](const Group& g) { return -largest_of(mapped(g, std::negate())); }},
    {"ReduceProd",
     [](const Group& g) { return std::accumulate(g.begin(), g.end(), 1.0, std::multiplies()); }},
    {"ReduceL2",
     [](const Group& g) {
       return std::sqrt(std::inner_product(g.begin(), g.end(), g.begin(), 0.0));
     }},
    {"ReduceLogSumExp", log_sum_exp},
};

void check_reductions(const Array& x, const Shape& axes, Placement placement) {
  Shape shape = x.shape;
  for (const int64_t axis : axes) {
    shape[axis] = 1;
  }
  for (const auto& [type, exact] : kReductions) {
    INFO(type << " of " << Catch::Detail::stringify(x.shape) << " over "
              << Catch::Detail::stringify(axes));
    Net net;
    const auto element = [&, reduce = exact](const Shape& i) {
      return reduce(group_of(x, i, axes));
    };
    require_near(compute(net, net.op(type, {net.input(x), net.list(axes)}), placement),
                 tabulate(shape, element), 1e-5);
  }
}

// Each element as a function of itself and of its row, whose figures are computed once.
template <class Figure, class Element>
Array by_rows(const Array& x, Figure figure, Element element) {
  Array y = x;
  for (auto row = y.values.begin(); row != y.values.end(); row += x.shape.back()) {
    const auto figures = figure(Group(row, row + x.shape.back()));
    std::transform(row, row + x.shape.back(), row,
                   [&](double value) { return element(value, figures); });
  }
  return y;
}

Array standardized(const Array& x) {
  const auto moments = [](const Group& row) {
    const double mean = mean_of(row);
    return std::pair{mean, mean_of(mapped(row, [&](double v) { return (v - mean) * (v - mean); }))};
  };
  return by_rows(x, moments, [](double value, const auto& m) {
    return (value - m.first) / std::sqrt(m.second + 1e-5);
  });
}

}  // namespace

TEST_CASE("a graph reduces any axes, of any length", "[graph]") {
  Net numbers;
  for (const int64_t n : {0, 1, 2, 3, 7, 8, 15, 16, 17, 33, 64, 65, 130}) {
    for (const Shape& axes : {Shape{0}, {1}, {2}, {0, 2}, {1, 2}, {0, 1, 2}}) {
      check_reductions(numbers.floats({2, 3, n}), axes, n % 2 == 0 ? kAtStart : kAtEnd);
      check_reductions(numbers.floats({2, n, 5}), axes, kAtEnd);
    }
  }
}

TEST_CASE("a NaN or an infinity reaches its own group's result, and no other", "[graph]") {
  for (const double special : {kNan, kInfinity, -kInfinity}) {
    for (const int place : {0, 17, 3 * 19 - 1}) {
      Array x = Net().floats({3, 19});
      x.values[place] = special;
      CAPTURE(special, place);
      check_reductions(x, {0}, kAtEnd);
      check_reductions(x, {1}, kAtEnd);
    }
  }
}

TEST_CASE("a graph's long sums keep their digits", "[graph]") {
  constexpr int64_t kLength = 1 << 18;
  for (const auto& [shape, axis] : {std::pair{Shape{kLength, 2}, 0}, {Shape{2, kLength}, 1}}) {
    Net net;
    const Array x{shape, std::vector<double>(2 * kLength, 0.1F)};
    const Array y = compute(net, net.op("ReduceMean", {net.input(x), net.list({axis})}));
    require_close(y.values, std::vector<double>(2, 0.1F), {0, 1e-4});
  }
}

TEST_CASE("a graph's softmax and norms take every length, far from zero too", "[graph]") {
  for (const int64_t n : {1, 2, 3, 5, 8, 15, 16, 17, 47, 64, 131, 1031}) {
    CAPTURE(n);
    Net net;
    Array x = net.whole_numbers({1, 3, n}, 96, 104);
    const std::string input = net.input(x);
    const Array logs = by_rows(x, log_sum_exp, std::minus());
    require_near(compute(net, net.op("LogSoftmax", {input})), logs, 2e-6);
    const std::string turned =
        net.op("Softmax", {net.op("Transpose", {input})}, onnx::integer("axis", 0));
    const Array shares{x.shape, mapped(logs.values, [](double v) { return std::exp(v); })};
    require_near(compute(net, net.op("Softmax", {input})), shares, 1e-6);
    require_near(compute(net, net.op("Transpose", {turned})), shares, 1e-6);

    const auto filled = [&](int64_t count, double value) {
      return net.constant({{count}, Group(count, value)});
    };
    require_near(compute(net, net.op("LayerNormalization", {input, filled(n, 1)})), standardized(x),
                 2e-5);
    require_near(compute(net, net.op("InstanceNormalization", {input, filled(3, 1), filled(3, 0)})),
                 standardized(x), 2e-5);
  }
}

TEST_CASE("a softmax gives masked elements nothing, and keeps NaN to its row", "[graph]") {
  Net net;
  const Array x{{2, 3}, {1, -kInfinity, 1, 0, kNan, 0}};
  require_near(compute(net, net.op("Softmax", {net.input(x)})),
               {{2, 3}, {0.5, 0, 0.5, kNan, kNan, kNan}}, 1e-7);
}

TEST_CASE("a graph's DFT takes any size, and its inverse undoes it", "[graph]") {
  for (const int64_t n : {1, 2, 3, 4, 5, 7, 12, 16, 30, 49, 97, 320, 400, 480, 512}) {
    for (const int64_t parts : {1, 2}) {
      CAPTURE(n, parts);
      Net net;
      const Array x = net.floats({1, n, parts});
      const std::string spectrum = net.op("DFT", {net.input(x)});
      std::vector<std::complex<double>> roots;
      for (int64_t k = 0; k < n; ++k) {
        roots.push_back(std::polar(
            1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(n)));
      }
      const auto sample = [&](int64_t t) {
        return std::complex(x.values[t * parts], parts == 2 ? x.values[2 * t + 1] : 0);
      };
      const auto part = [](std::complex<double> z, const Shape& i) {
        return i[2] == 0 ? z.real() : z.imag();
      };
      const auto exact = [&](const Shape& i) {
        std::complex<double> sum;
        for (int64_t t = 0; t < n; ++t) {
          sum += sample(t) * roots[t * i[1] % n];
        }
        return part(sum, i);
      };
      require_near(compute(net, spectrum), tabulate({1, n, 2}, exact), 1e-6 * std::sqrt(n));
      require_near(compute(net, net.op("DFT", {spectrum}, onnx::integer("inverse", 1))),
                   tabulate({1, n, 2}, [&](const Shape& i) { return part(sample(i[1]), i); }),
                   2e-6);
    }
  }
}
