// The x86-64 side of ../across.h.
#pragma once

#include "kernels/simd/across.h"

namespace lanemath::LANEMATH_LEVEL {

template <class Mask>
LANEMATH_INLINE bool any(Mask mask) {
#if defined(__AVX512F__)
  return _mm512_test_epi32_mask(bit_cast<__m512i>(mask), bit_cast<__m512i>(mask)) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_epi8(bit_cast<__m256i>(mask)) != 0;
#else
  return _mm_movemask_epi8(bit_cast<__m128i>(mask)) != 0;
#endif
}

LANEMATH_INLINE uint32_t lane_bits(Ints mask) {
#ifdef __AVX512F__
  return _mm512_movepi32_mask(bit_cast<__m512i>(mask));
#else
  return LANEMATH_INTRINSIC(movemask_ps)(bit_cast<Floats>(mask));
#endif
}

}  // namespace lanemath::LANEMATH_LEVEL
