// A graph's products, windows and recurrent nodes. Small whole numbers make most results exact.
#include "tests/support/graph_reference.h"
#include "tests/support/graph_run.h"
#include "tests/support/precisions.h"

using namespace lanemath::test;

namespace {

int64_t one_of(Random& random, const Shape& choices) {
  return choices[random.integer(0, static_cast<int>(choices.size()) - 1)];
}

Placement any_placement(Random& random) {
  return random.flag() ? kAtEnd : Placement{false, static_cast<std::size_t>(random.integer(0, 15))};
}

// With an image that it fits.
std::pair<Window, Shape> any_window(Random& random, int64_t channels) {
  Window window{.kernel = {}, .strides = {}, .dilations = {}, .pads = Shape(4)};
  Shape image{random.integer(1, 2), channels};
  for (const int axis : {0, 1}) {
    const int64_t taps = window.kernel.emplace_back(one_of(random, {1, 1, 2, 3, 3, 5}));
    window.strides.push_back(one_of(random, {1, 1, 2, 3}));
    const int64_t dilation = window.dilations.emplace_back(one_of(random, {1, 1, 1, 2}));
    for (const int side : {0, 2}) {
      window.pads[axis + side] = random.integer(0, static_cast<int>(taps) / 2);
    }
    image.push_back((taps - 1) * dilation + 1 +
                    one_of(random, axis == 0 ? Shape{0, 1, 3} : Shape{0, 2, 7, 18}));
  }
  return {window, image};
}

struct Grouping {
  int64_t groups;
  int64_t inputs;
  int64_t outputs;
};

Grouping any_grouping(Random& random) {
  const Shape counts{1, 2, 3, 8, 16, 19};
  switch (random.integer(0, 2)) {
    case 0:
      return {1, one_of(random, counts), one_of(random, counts)};
    case 1:
      return {one_of(random, counts), 1, random.integer(1, 2)};
    default:
      return {random.integer(2, 3), random.integer(2, 5), random.integer(1, 9)};
  }
}

Array less(Array array, double zero) {
  for (double& value : array.values) {
    value -= zero;
  }
  return array;
}

}  // namespace

TEST_CASE("a graph multiplies matrices of any sizes, with either side constant", "[graph]") {
  Random random(1);
  Net numbers;
  for (int round = 0; round < 400; ++round) {
    const int64_t rows = one_of(random, {0, 1, 1, 2, 3, 5, 6, 7, 13, 16, 29});
    const int64_t depth = one_of(random, {0, 1, 2, 5, 16, 17, 70, 300});
    const int64_t columns =
        random.flag() ? random.integer(0, 70) : one_of(random, {1, 2, 128, 211});
    const Array a = numbers.whole_numbers({rows, depth}, -7, 7);
    const Array b = numbers.whole_numbers({depth, columns}, -7, 7);
    Net net;
    const auto operand = [&](const Array& matrix, bool is_constant) {
      if (random.flag()) {
        return net.operand(matrix, is_constant);
      }
      const Array turned = tabulate({matrix.shape[1], matrix.shape[0]}, [&](const Shape& i) {
        return at(matrix, {i[1], i[0]});
      });
      return net.op("Transpose", {net.operand(turned, is_constant)});
    };
    const std::string y =
        net.op("MatMul", {operand(a, round % 4 == 0), operand(b, round % 2 == 1)});
    CAPTURE(round, rows, depth, columns);
    require_near(compute(net, y, any_placement(random)), exact_matmul(a, b));
  }
}

TEST_CASE("NaN and infinities stay in their rows of a product", "[graph]") {
  for (const bool is_constant : {false, true}) {
    Net net;
    Array a = net.whole_numbers({9, 21}, -7, 7);
    a.values[20] = kNan;
    a.values[4 * 21] = kInfinity;
    const Array b = net.whole_numbers({21, 19}, -2, 2);
    require_near(compute(net, net.op("MatMul", {net.input(a), net.operand(b, is_constant)})),
                 exact_matmul(a, b));
  }
}

TEST_CASE("a graph convolves with any window and grouping", "[graph]") {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    const auto [groups, inputs, outputs] = any_grouping(random);
    const auto [window, image] = any_window(random, groups * inputs);
    const std::string fields = window.fields() + onnx::integer("group", groups);
    const bool is_constant = round % 5 != 0;
    INFO("round " << round);
    Net net;
    const Array x = net.whole_numbers(image, -7, 7);
    Array w =
        net.whole_numbers({groups * outputs, inputs, window.kernel[0], window.kernel[1]}, -7, 7);
    const Array bias = net.whole_numbers({groups * outputs}, -7, 7);
    const std::string input = net.input(x);
    const std::string y = net.op(
        "Conv", {input, net.operand(w, is_constant), net.operand(bias, is_constant)}, fields);
    require_near(compute(net, y, any_placement(random)), exact_conv(x, w, bias, window));

    w.shape[0] = groups * inputs;
    w.shape[1] = outputs;
    const std::string spread =
        net.op("ConvTranspose", {input, net.operand(w, is_constant)}, fields);
    require_near(compute(net, spread, any_placement(random)),
                 exact_conv_transpose(x, w, groups, window));
  }
}

TEST_CASE("a graph upsamples long rows into a few channels", "[graph]") {
  Random random(9);
  for (const int64_t stride : {2, 3}) {
    for (const int64_t taps : {4, 7}) {
      for (const int64_t outputs : {1, 3, 8}) {
        CAPTURE(stride, taps, outputs);
        const Window window{{2, taps}, {2, stride}, {1, 1}, {0, 1, 1, 2}};
        Net net;
        const Array x = net.whole_numbers({2, 16, 2, 37}, -7, 7);
        const Array w = net.whole_numbers({16, outputs, 2, taps}, -7, 7);
        const std::string y =
            net.op("ConvTranspose", {net.input(x), net.constant(w)}, window.fields());
        require_near(compute(net, y, any_placement(random)), exact_conv_transpose(x, w, 1, window));
      }
    }
  }
}

TEST_CASE("a graph pools with any window", "[graph]") {
  Random random(3);
  for (int round = 0; round < 100; ++round) {
    const auto sample = any_window(random, one_of(random, {1, 3, 16, 19}));
    const Window& window = sample.first;
    Net net;
    const Array x = net.whole_numbers(sample.second, -99, -1);
    const std::string input = net.input(x);
    const Shape shape = window.output_shape(x.shape, x.shape[1]);
    CAPTURE(round);
    require_near(compute(net, net.op("MaxPool", {input}, window.fields()), any_placement(random)),
                 tabulate(shape, [&](const Shape& i) {
                   return std::ranges::max(window.under(x, i, i[1], -kInfinity));
                 }));

    const int counts_padding = round % 2;
    const auto mean = [&](const Shape& i) {
      double sum = 0;
      int count = 0;
      for (const double value : window.under(x, i, i[1], 0)) {
        sum += value;
        count += value == 0 ? counts_padding : 1;
      }
      return sum / count;
    };
    const std::string fields = window.fields() + onnx::integer("count_include_pad", counts_padding);
    require_near(compute(net, net.op("AveragePool", {input}, fields), any_placement(random)),
                 tabulate(shape, mean), 2e-7);
  }
}

TEST_CASE("a graph's integer products are exact, at the bytes' extremes too", "[graph]") {
  Random random(4);
  for (int round = 0; round < 120; ++round) {
    Net net;
    // An array, its zero point, and their difference.
    const auto bytes = [&](const Shape& shape, bool is_constant) {
      const lanemath_dtype dtype = random.flag() ? LANEMATH_UINT8 : LANEMATH_INT8;
      const int least = dtype == LANEMATH_UINT8 ? 0 : -128;
      const Array array =
          net.whole_numbers(shape, least + (round % 3 == 0 ? 254 : 0), least + 255, dtype);
      const int zero = random.flag() ? 0 : random.integer(least, least + 255);
      return std::tuple{net.operand(array, is_constant), net.scalar(zero, dtype),
                        less(array, zero)};
    };
    CAPTURE(round);
    if (round % 2 == 0) {
      const int64_t depth = one_of(random, {1, 3, 4, 17, 64, 1001});
      const auto [a, a_zero, exact_a] = bytes({one_of(random, {1, 2, 7, 20}), depth}, false);
      const auto [b, b_zero, exact_b] = bytes({depth, random.integer(1, 70)}, round % 8 != 0);
      require_near(compute(net, net.op("MatMulInteger", {a, b, a_zero, b_zero})),
                   exact_matmul(exact_a, exact_b));
    } else {
      const auto [groups, inputs, outputs] = any_grouping(random);
      const auto [window, image] = any_window(random, groups * inputs);
      const auto [x, x_zero, exact_x] = bytes(image, false);
      const auto [w, w_zero, exact_w] =
          bytes({groups * outputs, inputs, window.kernel[0], window.kernel[1]}, true);
      const std::string y = net.op("ConvInteger", {x, w, x_zero, w_zero},
                                   window.fields() + onnx::integer("group", groups));
      require_near(
          compute(net, y),
          exact_conv(exact_x, exact_w, net.whole_numbers({groups * outputs}, 0, 0), window));
    }
  }
}

TEST_CASE("a graph's recurrent nodes take any width and batch", "[graph]") {
  const std::pair<const char*, int64_t> cells[] = {{"RNN", 1}, {"GRU", 3}, {"GRU", 3}, {"LSTM", 4}};
  Random random(5);
  for (int round = 0; round < 160; ++round) {
    const auto [type, gates] = cells[round % 4];
    const int64_t units = one_of(random, {1, 3, 4, 5, 8, 12, 16, 17, 40});
    const int64_t batch = one_of(random, {1, 1, 2, 4, 7, 16, 33});
    const int64_t inputs = one_of(random, {1, 8, 19});
    const int64_t ways = random.integer(1, 2);
    Net net;
    const Array x = net.floats({one_of(random, {1, 2, 5}), batch, inputs});
    const Array w = net.floats({ways, gates * units, inputs}, 0.5);
    const Array r = net.floats({ways, gates * units, units}, 0.25);
    const Array bias = net.floats({ways, 2 * gates * units});
    const Array h0 = net.floats({ways, batch, units});
    const bool linear_before_reset = round % 4 == 1;
    const bool is_constant = round % 7 != 0;
    const std::string fields = onnx::integer("hidden_size", units) +
                               onnx::text("direction", ways == 2 ? "bidirectional" : "forward") +
                               (linear_before_reset ? onnx::integer("linear_before_reset", 1) : "");
    const std::string y =
        net.op(type,
               {net.input(x), net.operand(w, is_constant), net.operand(r, is_constant),
                net.constant(bias), "", net.input(h0)},
               fields);
    CAPTURE(round, units, batch, inputs, ways);
    require_near(compute(net, y, any_placement(random)),
                 exact_recurrence(x, w, r, bias, h0, linear_before_reset), 5e-6);
  }
}

TEST_CASE("narrow precisions shrink a graph's weights, and keep its results near", "[graph]") {
  constexpr int64_t kWidth = 256;
  Net net;
  const Array x = net.floats({3, kWidth});
  const Array w = net.floats({kWidth, kWidth}, 0.125);
  const std::string model = net.model({net.op("MatMul", {net.input(x), net.constant(w)})});
  int64_t wider_bytes = INT64_MAX;
  for (const lanemath_precision precision : kPrecisions) {
    lanemath_graph_options options{};
    options.precision = precision;
    const Plan plan = make_plan(load_graph(model, options), {x});
    require_near(run_plan(plan, {x}).front(), exact_matmul(x, w),
                 precision == LANEMATH_PRECISION_F32 ? 1e-5 : 0.03);
    CHECK(info_of(plan).multiply_adds == 3 * kWidth * kWidth);
    CHECK(info_of(plan).weight_bytes < wider_bytes);
    wider_bytes = info_of(plan).weight_bytes;
  }
}
