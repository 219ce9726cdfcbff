#include <lanemath/activation.h>

#include "tests/support/guarded_array.h"
#include "tests/support/outcome.h"
#include "tests/support/ulps.h"
#include "tests/support/values.h"

using namespace lanemath::test;

TEST_CASE("lanemath_activate applies each activation and keeps NaN", "[activation]") {
  const std::pair<lanemath_activation, double (*)(double)> activations[] = {
      {LANEMATH_IDENTITY, [](double x) { return x; }},
      {LANEMATH_RELU, [](double x) { return x < 0 ? 0 : x; }},
      {LANEMATH_SIGMOID, exact_sigmoid},
      {LANEMATH_TANH, exact_tanh},
      {LANEMATH_SOFTPLUS, exact_softplus},
  };
  Random random(1);
  for (const auto& [activation, exact] : activations) {
    for (const int finite : {0, 13, 30, 100}) {
      auto values = random.values(finite, -20, 20);
      values.insert(values.end(), {kNan, kInfinity, -kInfinity});
      const auto n = static_cast<int64_t>(values.size());
      const GuardedArray x(values);
      const GuardedArray y(random.values(n));
      REQUIRE(lanemath_activate(activation, n, x.data(), y.data()) == LANEMATH_OK);
      for (int64_t i = 0; i < n; ++i) {
        REQUIRE(ulps_off(y[i], exact(x[i])) <= 4);
      }
      REQUIRE(lanemath_activate(activation, n, x.data(), x.data()) == LANEMATH_OK);
      CHECK(same_bits(x.values(), y.values()));
    }
    CHECK(lanemath_activate(activation, 0, nullptr, nullptr) == LANEMATH_OK);
  }
}

TEST_CASE("lanemath_activate gives the same bits wherever its output lies in a page",
          "[activation]") {
  for (const int n : {127, 128, 200, 1031}) {
    const auto values = Random(n).values(n, -5, 5);
    std::vector<float> want(n);
    for (int i = 0; i < n; ++i) {
      must_succeed(lanemath_activate(LANEMATH_TANH, 1, &values[i], &want[i]));
    }
    const GuardedArray x(values, kAtStart);
    for (const std::size_t offset : {0, 1, 16, 77, 511, 512, 1023}) {
      const GuardedArray y(std::vector<float>(n), {false, offset});
      must_succeed(lanemath_activate(LANEMATH_TANH, n, x.data(), y.data()));
      CHECK(same_bits(y.values(), want));
    }
  }
}

TEST_CASE("lanemath_activate refuses bad arguments and writes nothing", "[activation]") {
  std::vector<float> values(8, 2);
  float* x = values.data();
  const auto refuses = [&](lanemath_status status, const char* reason) {
    check_refusal(status, reason);
    CHECK(values == std::vector<float>(8, 2));
  };
  refuses(lanemath_activate(5, 4, x, x), "activation is 5");
  refuses(lanemath_activate(-1, 4, x, x), "activation is -1");
  refuses(lanemath_activate(LANEMATH_TANH, -1, x, x), "n is -1");
  refuses(lanemath_activate(LANEMATH_TANH, INT64_MAX, x, x), "overflows");
  refuses(lanemath_activate(LANEMATH_TANH, 4, nullptr, x), "x is null");
  refuses(lanemath_activate(LANEMATH_TANH, 4, x, nullptr), "y is null");
  refuses(lanemath_activate(LANEMATH_TANH, 4, x, x + 3), "y overlaps x");
}
