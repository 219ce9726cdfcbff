#include <lanemath/cpumath.h>

#include "tests/support/catch.h"

TEST_CASE("ChkAvx is a full 0 or 1, and agrees with the compiler's own detection", "[cpu]") {
#ifdef __x86_64__
  CHECK(ChkAvx() == (__builtin_cpu_supports("avx") ? 1 : 0));
#else
  CHECK(ChkAvx() == 0);
#endif
}
