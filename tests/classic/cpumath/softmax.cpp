#include <lanemath/cpumath.h>

#include "tests/support/guarded_array.h"
#include "tests/support/softmax_reference.h"
#include "tests/support/ulps.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

std::vector<float> softmax_of(std::vector<float> x) {
  ApplySoftMaxU(x.data(), x.data(), static_cast<int>(x.size()));
  return x;
}

double worst_ulps(const std::vector<float>& x) {
  const auto got = softmax_of(x);
  const auto want = exact_softmax(x);
  double worst = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    worst = std::max(worst, ulps_off(got[i], static_cast<double>(want[i])));
  }
  return worst;
}

}  // namespace

TEST_CASE("ApplySoftMaxU gives the same right bits at any address, and in place", "[softmax]") {
  Random random(1);
  const auto placements = every_placement();
  for (const int n : every_length()) {
    CAPTURE(n);
    const auto x = random.values(n, -40, 40);
    REQUIRE(worst_ulps(x) <= 6);
    const GuardedArray src(x, n % 2 == 0 ? kAtEnd : kAtStart);
    const GuardedArray dst(std::vector(x.size(), kNan), placements[n % placements.size()]);
    ApplySoftMaxU(src.data(), dst.data(), n);
    REQUIRE(same_bits(dst.values(), softmax_of(x)));
  }
  ApplySoftMaxU(nullptr, nullptr, -1);
}

TEST_CASE("ApplySoftMaxU stays within a few ulps on 2^20 values", "[softmax][long]") {
  CHECK(worst_ulps(Random(2).values(1 << 20, -10, 10)) <= 6);
}

TEST_CASE("ApplySoftMaxU is as accurate far from zero", "[softmax]") {
  Random random(3);
  for (const double centre : {100.0, 215.0, 260.0, 1e4, 1e7, 3e38}) {
    CAPTURE(centre);
    CHECK(worst_ulps(random.values(100, centre - 40, centre + 40)) <= 6);
    CHECK(worst_ulps(random.values(100, -centre - 40, -centre + 40)) <= 6);
  }
}

TEST_CASE("ApplySoftMaxU gives exactly 1 to a certainty and 0 to -infinity", "[softmax]") {
  for (const float x : Random(4).values(300, -300, 300)) {
    REQUIRE(softmax_of({-kInfinity, x, x - 200}) == std::vector<float>{0, 1, 0});
  }
}
