#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

// gate * a + (1 - gate) * b. In this form a saturated gate passes its side through exactly.
LANEMATH_INLINE Floats mix(Floats gate, Floats a, Floats b) {
  return mul_add(gate, a, (1.0F - gate) * b);
}

}  // namespace lanemath::LANEMATH_LEVEL
