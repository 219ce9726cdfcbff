// Operations on four floats, a width that every level has.
#pragma once

#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL {

using Quad = Vec<float, 4>;

// At the narrower levels a Quad is a full register.
#ifdef __AVX2__
LANEMATH_INLINE Quad sqrt(Quad v) { return _mm_sqrt_ps(v); }
#endif

LANEMATH_INLINE void transpose_quads(Quad (&rows)[4]) {
  _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
}

}  // namespace lanemath::LANEMATH_LEVEL
