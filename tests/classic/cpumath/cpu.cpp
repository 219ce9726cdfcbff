#include <lanemath/cpumath.h>

#include "tests/support/catch.h"

TEST_CASE("ChkAvx is a full 0 or 1, and agrees with the compiler's own detection", "[cpu]") {
  CHECK(ChkAvx() == (__builtin_cpu_supports("avx") ? 1 : 0));
}
