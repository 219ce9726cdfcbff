// What the fuzz targets ask of every call.
#pragma once

#include <lanemath/core.h>

#include <cstdio>
#include <cstdlib>

namespace lanemath::test {

inline void require(bool condition) {
  if (!condition) {
    std::fprintf(stderr, "unexpected outcome; the last error is: %s\n", lanemath_last_error());
    std::abort();
  }
}

// The inputs are small, so running out of memory means that a number was taken on trust.
inline bool accepted(lanemath_status status) {
  require(status != LANEMATH_OUT_OF_MEMORY && status != LANEMATH_INTERNAL_ERROR);
  return status == LANEMATH_OK;
}

}  // namespace lanemath::test
