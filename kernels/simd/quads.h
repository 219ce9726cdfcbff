// Operations on four floats, a width that every level has.
#pragma once

#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL {

using Quad = Vec<float, 4>;

inline constexpr size_t kQuads = kLanes<float> / 4;

LANEMATH_INLINE Floats join_quads(const Quad (&quads)[kQuads]) {
#if defined(__AVX512F__)
  const __m512 low = _mm512_castps256_ps512(_mm256_set_m128(quads[1], quads[0]));
  return _mm512_insertf32x8(low, _mm256_set_m128(quads[3], quads[2]), 1);
#elif defined(__AVX2__)
  return _mm256_set_m128(quads[1], quads[0]);
#else
  return quads[0];
#endif
}

// At the narrower levels a Quad is a full register.
#ifdef __AVX2__
LANEMATH_INLINE Quad sqrt(Quad v) { return _mm_sqrt_ps(v); }
LANEMATH_INLINE Quad min(Quad a, Quad b) { return _mm_min_ps(a, b); }
LANEMATH_INLINE Quad max(Quad a, Quad b) { return _mm_max_ps(a, b); }
LANEMATH_INLINE Quad mul_add(Quad a, Quad b, Quad c) { return _mm_fmadd_ps(a, b, c); }
#endif

LANEMATH_INLINE void transpose_quads(Quad (&rows)[4]) {
  _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
}

}  // namespace lanemath::LANEMATH_LEVEL
