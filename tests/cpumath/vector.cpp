#include <lanemath/cpumath.h>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

using namespace lanemath::test;

TEST_CASE("AddScaleU matches the reference", "[vector]") {
  Random random(1);
  for (const int n : every_length()) {
    const auto x = random.values(n);
    const auto y = random.values(n);
    std::vector<double> want(n);
    for (int i = 0; i < n; ++i) {
      want[i] = y[i] + 0.75 * x[i];
    }
    for (const Placement placement : every_placement()) {
      CAPTURE(n, placement.offset);
      const GuardedArray src(x);
      const GuardedArray dst(y, placement);
      AddScaleU(0.75F, src.data(), dst.data(), n);
      require_close(dst, want, {2e-7, 0});
    }
  }
}
