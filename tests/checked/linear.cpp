#include <lanemath/linear.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>
#include <vector>

#include "tests/support/estimate.h"
#include "tests/support/guarded_array.h"
#include "tests/support/outcome.h"
#include "tests/support/precisions.h"
#include "tests/support/threads.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

using Floats = std::vector<float>;

Estimate activated(lanemath_activation activation, Estimate z) {
  switch (activation) {
    case LANEMATH_RELU:
      return {std::max(z.value, 0.0), z.error};
    case LANEMATH_SIGMOID:
      return sigmoid(z);
    case LANEMATH_TANH:
      return tanh(z);
    case LANEMATH_SOFTPLUS:
      return Estimate{std::log1p(std::exp(z.value)), z.error} * Estimate{1, 4 * kRounding};
    default:
      return z;
  }
}

class Linear {
 public:
  Linear(std::size_t inputs, const Floats& weight, const Floats& bias, lanemath_precision precision,
         lanemath_activation activation = LANEMATH_IDENTITY)
      : inputs_(inputs), outputs_(weight.size() / inputs) {
    const GuardedArray guarded_weight(weight);
    const GuardedArray guarded_bias(bias);
    const lanemath_linear_options options{sizeof options, precision, activation};
    lanemath_linear* layer = nullptr;
    must_succeed(lanemath_linear_create(
        static_cast<int64_t>(inputs_), static_cast<int64_t>(outputs_), guarded_weight.data(),
        bias.empty() ? nullptr : guarded_bias.data(), &options, &layer));
    layer_.reset(layer);
  }

  [[nodiscard]] const lanemath_linear* get() const { return layer_.get(); }

  [[nodiscard]] lanemath_linear_config config() const {
    lanemath_linear_config config{};
    config.struct_size = sizeof config;
    must_succeed(lanemath_linear_get_config(get(), &config));
    return config;
  }

  Floats operator()(const Floats& x, Placement placement = kAtEnd) const {
    const std::size_t rows = x.size() / inputs_;
    const GuardedArray guarded_x(x, placement);
    const GuardedArray y(Floats(rows * outputs_, kNan), placement);
    must_succeed(
        lanemath_linear_run(get(), static_cast<int64_t>(rows), guarded_x.data(), y.data()));
    return y.values();
  }

 private:
  std::size_t inputs_;
  std::size_t outputs_;
  std::unique_ptr<lanemath_linear, void (*)(lanemath_linear*)> layer_{nullptr,
                                                                      lanemath_linear_destroy};
};

Estimates reference(std::size_t inputs, const Floats& weight, const Floats& bias, const Floats& x,
                    lanemath_precision precision,
                    lanemath_activation activation = LANEMATH_IDENTITY) {
  const ReferenceMatrix matrix(weight, inputs, precision);
  Estimates y;
  for (std::size_t first = 0; first < x.size(); first += inputs) {
    const Estimates row = matrix.times(exactly(std::span(x).subspan(first, inputs)));
    for (std::size_t j = 0; j < row.size(); ++j) {
      y.push_back(activated(activation, row[j] + Estimate{bias.empty() ? 0 : bias[j]}));
    }
  }
  return y;
}

}  // namespace

TEST_CASE("a linear layer matches the reference in every precision and activation", "[linear]") {
  Random random(1);
  for (int round = 0; round < 150; ++round) {
    const std::size_t inputs = random.integer(1, round % 7 == 0 ? 1500 : 70);
    const std::size_t outputs = random.integer(1, round % 7 == 1 ? 600 : 70);
    const std::size_t rows = random.integer(0, round % 7 == 2 ? 300 : round % 7 < 2 ? 6 : 20);
    const lanemath_precision precision = kPrecisions[round % 3];
    const lanemath_activation activation = round % 5;
    const double limit = std::sqrt(9.0 / static_cast<double>(inputs));
    const Floats weight = random.values(outputs * inputs, -limit, limit);
    const Floats bias = random.values(random.flag() ? outputs : 0);
    const Floats x = random.values(rows * inputs);

    CAPTURE(inputs, outputs, rows, precision, activation);
    const Linear layer(inputs, weight, bias, precision, activation);
    const Floats y = layer(x);
    require_within(y, reference(inputs, weight, bias, x, precision, activation));
    REQUIRE(same_bits(layer(x, {false, static_cast<std::size_t>(round % 16)}), y));
  }
}

TEST_CASE("a linear layer with few outputs is right at every width", "[linear]") {
  Random random(8);
  for (const int inputs : every_length()) {
    for (const int outputs : {1, random.integer(2, 9)}) {
      if (inputs == 0) {
        continue;
      }
      const Floats weight = random.values(outputs * inputs);
      const Floats bias = random.values(outputs);
      Floats x = random.values(random.integer(1, inputs < 16 ? 70 : 19) * inputs);
      CAPTURE(inputs, outputs, x.size());
      const Linear layer(inputs, weight, bias, LANEMATH_PRECISION_F32);
      Floats y = layer(x);
      require_within(y, reference(inputs, weight, bias, x, LANEMATH_PRECISION_F32));
      REQUIRE(same_bits(layer(x, kAtStart), y));
      REQUIRE(same_bits(layer({x.begin(), x.begin() + inputs}), {y.begin(), y.begin() + outputs}));

      // An infinity counts once, and stays in its own row.
      const int place = random.integer(0, inputs - 1);
      x[place] = kInfinity;
      for (int j = 0; j < outputs; ++j) {
        y[j] = kInfinity * weight[j * inputs + place];
      }
      REQUIRE(layer(x) == y);
    }
  }
}

TEST_CASE("with few outputs, every level with FMA adds in one order", "[linear]") {
  constexpr int kInputs = 16 * 20 + 5;
  Random random(9);
  const Floats weight = random.values(kInputs);
  const Floats x = random.values(9 * kInputs);
  const bool has_fma =
      Linear(2, {-1, 1 + 0x1p-12F}, {}, LANEMATH_PRECISION_F32)({1, 1 + 0x1p-12F})[0] != 0x1p-11F;
  Floats want;
  for (const float* row = x.data(); row != x.data() + x.size(); row += kInputs) {
    std::array<float, 16> sums{};
    for (int k = 0; k < kInputs; ++k) {
      float& sum =
          sums[(k < 16 * 20 ? k : k + 16 - 5) % 16];  // the last terms take the last places
      const volatile float product = row[k] * weight[k];
      const double exact = double{row[k]} * weight[k];  // MinGW's std::fma rounds wrongly
      sum = has_fma ? static_cast<float>(exact + sum) : product + sum;
    }
    for (int half = 8; half > 0; half /= 2) {
      std::transform(&sums[0], &sums[half], &sums[half], &sums[0], std::plus());
    }
    want.push_back(sums[0]);
  }
  CHECK(same_bits(Linear(kInputs, weight, {}, LANEMATH_PRECISION_F32)(x), want));
}

TEST_CASE("a linear layer keeps long sums accurate", "[linear][long]") {
  constexpr std::size_t kMillion = 1000000;
  for (const std::size_t outputs : {1, 9}) {
    const Linear layer(kMillion, Floats(outputs * kMillion, 1), {}, LANEMATH_PRECISION_F32);
    require_close(layer(Floats(kMillion, 0.1F)), std::vector<double>(outputs, 1e5), {0, 1e-5});
  }
  constexpr float kTenthInBf16 = 0.10009765625F;
  const Linear layer(kMillion, Floats(kMillion, kTenthInBf16), {}, LANEMATH_PRECISION_BF16);
  require_close(layer(Floats(kMillion, kTenthInBf16)),
                std::vector{1e6 * kTenthInBf16 * kTenthInBf16}, {0, 1e-5});
}

TEST_CASE("a deep linear layer counts every term once", "[linear][long]") {
  Random random(10);
  for (const auto [inputs, outputs, rows] :
       {std::array{4097, 17, 3}, {4101, 2, 9}, {16385, 50, 25}, {33001, 9, 2}}) {
    const Floats weight = random.whole_numbers(outputs * inputs);
    const Floats bias = random.whole_numbers(outputs);
    const Floats x = random.whole_numbers(rows * inputs);
    Floats want;
    for (int i = 0; i < rows * outputs; ++i) {
      const float* row = &x[i / outputs * inputs];
      want.push_back(
          std::inner_product(row, row + inputs, &weight[i % outputs * inputs], bias[i % outputs]));
    }
    for (const lanemath_precision precision : {LANEMATH_PRECISION_F32, LANEMATH_PRECISION_BF16}) {
      CAPTURE(inputs, precision);
      CHECK(Linear(inputs, weight, bias, precision)(x) == want);
    }
  }
}

TEST_CASE("no precision saturates, or loses what it can hold exactly", "[linear]") {
  Random random(2);
  for (const std::size_t inputs : {1, 2, 3, 4, 5, 63, 257, 1030}) {
    const Floats weight = extreme_rows(19, inputs, -20, 20, random);
    const Floats x = extreme_rows(9, inputs, -20, 20, random);
    for (const lanemath_precision precision : kPrecisions) {
      CAPTURE(inputs, precision);
      require_within(Linear(inputs, weight, {}, precision)(x),
                     reference(inputs, weight, {}, x, LANEMATH_PRECISION_F32));
    }
  }
}

TEST_CASE("int8 sums do not overflow at the widest input, and a wider one is refused", "[linear]") {
  constexpr int kWidest = 131072;
  const Floats ones(kWidest + 1, 1);
  const Linear layer(kWidest, Floats(kWidest, 1), {}, LANEMATH_PRECISION_INT8);
  for (const float sign : {1.0F, -1.0F}) {
    require_close(layer(Floats(kWidest, sign)), Floats{sign * kWidest}, {0, 1e-6});
  }
  const lanemath_linear_options options{sizeof options, LANEMATH_PRECISION_INT8, 0};
  lanemath_linear* wider = nullptr;
  check_refusal(lanemath_linear_create(kWidest + 1, 1, ones.data(), nullptr, &options, &wider),
                "131072", LANEMATH_UNSUPPORTED);
}

TEST_CASE("bf16 and int8 round weights and inputs to the nearest", "[linear]") {
  const auto check_rounding = [](lanemath_precision precision, float largest, float value,
                                 float nearest) {
    const Floats rounded{largest, value, largest, -value};
    const Floats identity{1, 0, 0, 1};
    require_close(Linear(2, identity, {}, precision)(rounded),
                  Floats{largest, nearest, largest, -nearest}, {0, 1e-6});
    // Each input has an output's largest weight, so int8 does not scale them.
    require_close(Linear(2, {largest, value, -value, largest}, {}, precision)(identity),
                  Floats{largest, -nearest, nearest, largest}, {0, 1e-6});
  };
  check_rounding(LANEMATH_PRECISION_BF16, 0, 128.6F, 129);
  check_rounding(LANEMATH_PRECISION_BF16, 0, 128.4F, 128);
  check_rounding(LANEMATH_PRECISION_BF16, 0, 128.5F, 128);
  check_rounding(LANEMATH_PRECISION_BF16, 0, 129.5F, 130);
  check_rounding(LANEMATH_PRECISION_INT8, 127, 9.6F, 10);
  check_rounding(LANEMATH_PRECISION_INT8, -127, 9.4F, 9);
}

TEST_CASE("rows of zeros, NaN and extreme sizes keep to themselves", "[linear]") {
  constexpr std::size_t kInputs = 21;
  Random random(3);
  Floats weight = random.values(5 * kInputs);
  std::fill_n(weight.begin(), kInputs, 0);
  for (const lanemath_precision precision : kPrecisions) {
    const Linear layer(kInputs, weight, {}, precision);
    for (const double size : {0.0, 1e-30, 1e30}) {
      CAPTURE(precision, size);
      const Floats row = random.values(kInputs, -size, size);
      Floats x = row;
      x.resize(2 * kInputs, 1);
      x.back() = kNan;
      Floats y = layer(x);
      CHECK(std::all_of(y.begin() + 5, y.end(), [](float value) { return std::isnan(value); }));
      y.resize(5);
      require_within(y, reference(kInputs, weight, {}, row, precision));
    }
  }
}

TEST_CASE("a linear layer takes denormals as zero, since they are slow", "[linear]") {
  constexpr float kDenormal = 1e-40F;
  constexpr float kHuge = 1e30F;
  const std::size_t inputs = GENERATE(3, 40, 200);
  const std::size_t outputs = GENERATE(1, 20);
  for (const lanemath_precision precision : kPrecisions) {
    CAPTURE(inputs, outputs, precision);
    for (const auto& [weight, x] : {std::pair{kDenormal, kHuge}, {kHuge, kDenormal}}) {
      const Linear layer(inputs, Floats(inputs * outputs, weight), {}, precision);
      CHECK(layer(Floats(inputs, x)) == Floats(outputs, 0));
    }
  }
}

TEST_CASE("a row's bits depend on neither the other rows nor the thread count", "[linear][long]") {
  constexpr std::size_t kInputs = 300;
  Random random(4);
  for (const lanemath_precision precision : kPrecisions) {
    for (const auto& [rows, outputs] :
         {std::pair(333, 70), std::pair(9, 1001), std::pair(1001, 3), std::pair(5, 7)}) {
      const Linear layer(kInputs, random.values(outputs * kInputs), random.values(outputs),
                         precision, LANEMATH_SOFTPLUS);
      const Floats x = random.values(rows * kInputs);
      const ScopedThreads one(1);
      const Floats serial = layer(x);
      CAPTURE(precision, rows);
      CHECK(same_bits(layer({x.end() - kInputs, x.end()}), {serial.end() - outputs, serial.end()}));
      for (const int threads : {2, 3, 7}) {
        const ScopedThreads several(threads);
        CHECK(same_bits(layer(x), serial));
      }
    }
  }
}

TEST_CASE("a linear layer gives the same bits in a workspace, and in real time", "[linear]") {
  constexpr std::size_t kInputs = 150;
  constexpr std::size_t kOutputs = 170;
  Random random(7);
  const Floats weight = random.values(kInputs * kOutputs, -1, 1);
  for (const lanemath_precision precision : kPrecisions) {
    const Linear layer(kInputs, weight, {}, precision, LANEMATH_TANH);
    for (const int64_t rows : {0, 1, 5, 110}) {
      const Floats x = random.values(rows * kInputs, -1, 1);
      const Floats expected = layer(x);
      for (const auto& [sized_for, realtime] : {std::pair{1, 0}, {3, 0}, {1, 1}}) {
        const ScopedThreads at_first(sized_for);
        int64_t bytes = 0;
        must_succeed(lanemath_linear_workspace_size(layer.get(), rows, &bytes));
        // One byte past a cache line is the start that wastes the most.
        const GuardedArray workspace(std::vector<uint8_t>(bytes + 63, 0xFF));
        const ScopedThreads later(3);
        Floats y(expected.size());
        const lanemath_linear_io io{sizeof io,        rows,  x.data(), y.data(),
                                    workspace.data(), bytes, realtime, 0};
        must_succeed(lanemath_linear_run_io(layer.get(), &io));
        CAPTURE(precision, rows, sized_for, realtime);
        CHECK(same_bits(y, expected));
        CHECK(std::count(workspace.data() + bytes, workspace.data() + bytes + 63, 0xFF) == 63);
      }
    }
  }
}

TEST_CASE("a linear layer refuses a bad workspace or io struct", "[linear]") {
  const Linear layer(2, {1, 2, 3, 4}, {}, LANEMATH_PRECISION_F32);
  Floats x{1, 1};
  Floats y{5, 5};
  Floats room(64);
  const lanemath_linear_io good{sizeof good, 1, x.data(), y.data(), room.data(), 256, 1, 0};
  const auto run_with = [&](auto field, auto value) {
    lanemath_linear_io io = good;
    io.*field = value;
    io.workspace_bytes =
        io.workspace == x.data() || io.workspace == y.data() ? 8 : io.workspace_bytes;
    return lanemath_linear_run_io(layer.get(), &io);
  };
  using Io = lanemath_linear_io;
  check_refusal(lanemath_linear_run_io(layer.get(), nullptr), "io is null");
  check_refusal(run_with(&Io::struct_size, 8U), "struct_size is 8");
  check_refusal(run_with(&Io::workspace, nullptr), "a realtime call needs one");
  check_refusal(run_with(&Io::workspace, x.data()), "workspace overlaps x");
  check_refusal(run_with(&Io::workspace, y.data()), "workspace overlaps y");
  check_refusal(run_with(&Io::workspace_bytes, -1), "workspace_bytes is -1");
  check_refusal(run_with(&Io::workspace_bytes, 32), "workspace_bytes is 32; expected at least");
  check_refusal(run_with(&Io::realtime, 2), "realtime is 2");
  check_refusal(run_with(&Io::reserved, 1), "reserved is 1");
  int64_t bytes = 0;
  check_refusal(lanemath_linear_workspace_size(layer.get(), -1, &bytes), "rows is -1");
  check_refusal(lanemath_linear_workspace_size(layer.get(), 1, nullptr), "bytes is null");
  CHECK(y == Floats{5, 5});
  must_succeed(lanemath_linear_run_io(layer.get(), &good));
  CHECK(y == Floats{3, 7});
}

TEST_CASE("a linear layer reports its configuration, and packs tightly", "[linear]") {
  const Floats weight(256 * 512, 1);
  for (const lanemath_precision precision : kPrecisions) {
    const lanemath_linear_config config =
        Linear(256, weight, {}, precision, LANEMATH_TANH).config();
    CHECK((config.in_features == 256 && config.out_features == 512));
    CHECK((config.precision == precision && config.activation == LANEMATH_TANH));
    const int64_t least = std::ssize(weight) * (4 >> precision);
    CHECK((config.packed_bytes >= least && config.packed_bytes <= least * 11 / 10));
  }
  CHECK(Linear(weight.size(), weight, {}, LANEMATH_PRECISION_F32).config().packed_bytes ==
        4 * (std::ssize(weight) + 1));
}

TEST_CASE("a linear layer refuses bad arguments and writes nothing", "[linear]") {
  const Floats fine{1, 2, 3, 4};
  const Floats spoilt{1, kInfinity, 3, kNan};
  lanemath_linear* handle = nullptr;
  const auto create = [&](int64_t inputs, int64_t outputs, const float* weight,
                          const float* bias = nullptr) {
    return lanemath_linear_create(inputs, outputs, weight, bias, nullptr, &handle);
  };
  const auto create_with = [&](lanemath_linear_options options) {
    return lanemath_linear_create(2, 2, fine.data(), nullptr, &options, &handle);
  };
  check_refusal(create(0, 2, fine.data()), "in_features is 0");
  check_refusal(create(2, -1, fine.data()), "out_features is -1");
  check_refusal(create(1LL << 40, 1LL << 40, fine.data()), "overflows");
  check_refusal(create(2, 2, nullptr), "weight is null");
  check_refusal(create(2, 2, spoilt.data()), "weight is not finite");
  check_refusal(create(2, 2, fine.data(), &spoilt[2]), "bias is not finite");
  check_refusal(create_with({4, 0, 0}), "struct_size is 4");
  check_refusal(create_with({sizeof(lanemath_linear_options), -1, 0}), "precision is -1");
  check_refusal(create_with({sizeof(lanemath_linear_options), 0, 5}), "activation is 5");
  CHECK(handle == nullptr);
  lanemath_linear_destroy(nullptr);

  const Linear layer(2, fine, {}, LANEMATH_PRECISION_F32);
  Floats y = fine;
  check_refusal(lanemath_linear_run(nullptr, 1, fine.data(), y.data()), "layer is null");
  check_refusal(lanemath_linear_run(layer.get(), -1, fine.data(), y.data()), "rows is -1");
  check_refusal(lanemath_linear_run(layer.get(), INT64_MAX, fine.data(), y.data()), "overflows");
  check_refusal(lanemath_linear_run(layer.get(), 1, nullptr, y.data()), "x is null");
  check_refusal(lanemath_linear_run(layer.get(), 1, fine.data(), nullptr), "y is null");
  check_refusal(lanemath_linear_run(layer.get(), 1, &y[1], y.data()), "y overlaps x");
  CHECK(y == fine);
  CHECK(lanemath_linear_run(layer.get(), 0, nullptr, nullptr) == LANEMATH_OK);
}
