#include <lanemath/layer_norm.h>

#include <span>

#include "tests/support/guarded_array.h"
#include "tests/support/outcome.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

constexpr Tolerance kNormTolerance{.absolute = 4e-6, .relative = 4e-6};

std::vector<double> exact_layer_norm(const std::vector<float>& x, std::size_t width,
                                     const float* weight, const float* bias, double epsilon) {
  std::vector<double> y;
  for (std::size_t start = 0; start < x.size(); start += width) {
    const auto row = std::span(x).subspan(start, width);
    double sum = 0;
    for (const double value : row) {
      sum += value;
    }
    const double mean = sum / static_cast<double>(width);
    double squares = 0;
    for (const double value : row) {
      squares += (value - mean) * (value - mean);
    }
    const double deviation = std::sqrt(squares / static_cast<double>(width) + epsilon);
    for (std::size_t i = 0; i < width; ++i) {
      y.push_back((row[i] - mean) / deviation * (weight != nullptr ? weight[i] : 1) +
                  (bias != nullptr ? bias[i] : 0));
    }
  }
  return y;
}

}  // namespace

TEST_CASE("lanemath_layer_norm normalizes each row, also in place", "[layer_norm]") {
  constexpr int64_t kRows = 3;
  const std::vector<Placement> placements = every_placement();
  Random random(1);
  for (const int width : every_length()) {
    CAPTURE(width);
    for (const Placement placement : {kAtEnd, placements[width % placements.size()]}) {
      const double mean = random.flag() ? 0 : 1000;
      const float epsilon = random.flag() ? 1e-7F : 0.5F;
      const GuardedArray x(random.values(kRows * width, mean - 1, mean + 1), placement);
      const GuardedArray y(random.values(x.size()), placement);
      const GuardedArray weights(random.values(width), placement);
      const GuardedArray biases(random.values(width), placement);
      const float* weight = random.flag() ? weights.data() : nullptr;
      const float* bias = random.flag() ? biases.data() : nullptr;

      must_succeed(lanemath_layer_norm(kRows, width, x.data(), weight, bias, epsilon, y.data()));
      require_close(y, exact_layer_norm(x.values(), width, weight, bias, epsilon), kNormTolerance);
      must_succeed(lanemath_layer_norm(kRows, width, x.data(), weight, bias, epsilon, x.data()));
      CHECK(same_bits(x.values(), y.values()));
    }
  }
}

TEST_CASE("lanemath_layer_norm stays accurate on rows of a million", "[layer_norm]") {
  constexpr int64_t kWidth = 1000003;
  std::vector<float> x(kWidth);
  for (std::size_t i = 0; i < x.size(); i += 2) {
    x[i] = 0.1F;
  }
  const auto want = exact_layer_norm(x, kWidth, nullptr, nullptr, 0);
  must_succeed(lanemath_layer_norm(1, kWidth, x.data(), nullptr, nullptr, 0, x.data()));
  require_close(x, want, {0, 1e-5});
}

TEST_CASE("lanemath_layer_norm keeps the digits of values beside an outlier", "[layer_norm]") {
  constexpr int kWidth = 768;
  std::vector<float> x = Random(3).values(kWidth);
  x[GENERATE(0, 1, kWidth / 2, kWidth - 1)] = 1000;
  const auto want = exact_layer_norm(x, kWidth, nullptr, nullptr, 0);
  must_succeed(lanemath_layer_norm(1, kWidth, x.data(), nullptr, nullptr, 0, x.data()));
  require_close(x, want, {.absolute = 1e-7, .relative = 2e-6});
}

TEST_CASE("lanemath_layer_norm gives 0 for a constant row, and NaN for one that is not finite",
          "[layer_norm]") {
  constexpr std::size_t kWidth = 37;
  std::vector<float> x(4 * kWidth, 1234.567F);
  x[kWidth + 5] = kNan;
  x[2 * kWidth] = -kInfinity;
  std::vector<double> want(x.size(), 0);
  std::fill_n(want.begin() + kWidth, 2 * kWidth, kNan);
  must_succeed(lanemath_layer_norm(4, kWidth, x.data(), nullptr, nullptr, 1e-7F, x.data()));
  require_close(x, want, {});
}

TEST_CASE("lanemath_layer_norm refuses bad arguments and writes nothing", "[layer_norm]") {
  const std::vector<float> before = Random(2).values(12);
  std::vector<float> values = before;
  float* x = values.data();
  const auto refuses = [&](lanemath_status status, const char* reason) {
    check_refusal(status, reason);
    CHECK(values == before);
  };
  refuses(lanemath_layer_norm(-1, 4, x, nullptr, nullptr, 0, x), "rows is -1");
  refuses(lanemath_layer_norm(1, -4, x, nullptr, nullptr, 0, x), "width is -4");
  refuses(lanemath_layer_norm(INT64_MAX, 4, x, nullptr, nullptr, 0, x), "overflows");
  refuses(lanemath_layer_norm(1, 4, x, nullptr, nullptr, -1, x), "epsilon is -1");
  refuses(lanemath_layer_norm(1, 4, x, nullptr, nullptr, kNan, x), "epsilon is ");
  refuses(lanemath_layer_norm(1, 4, nullptr, nullptr, nullptr, 0, x), "x is null");
  refuses(lanemath_layer_norm(1, 4, x, nullptr, nullptr, 0, nullptr), "y is null");
  refuses(lanemath_layer_norm(2, 4, x, nullptr, nullptr, 0, x + 4), "y overlaps x");
  refuses(lanemath_layer_norm(2, 4, x, x + 7, nullptr, 0, x), "y overlaps weight");
  refuses(lanemath_layer_norm(2, 4, x, nullptr, x + 7, 0, x), "y overlaps bias");
  CHECK(lanemath_layer_norm(0, 4, nullptr, nullptr, nullptr, 0, nullptr) == LANEMATH_OK);
}
