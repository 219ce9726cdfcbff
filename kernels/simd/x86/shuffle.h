// The x86-64 side of ../shuffle.h.
#pragma once

#include "kernels/simd/shuffle.h"

namespace lanemath::LANEMATH_LEVEL {

template <class V>
LANEMATH_INLINE V rotate_lanes(V v, [[maybe_unused]] size_t count) {
#ifdef __AVX2__
  const Ints from = lane_indices<Ints>() + static_cast<int32_t>(count * sizeof(LaneOf<V>) / 4);
#ifdef __AVX512F__
  return bit_cast<V>(_mm512_permutexvar_ps(bit_cast<__m512i>(from), bit_cast<Floats>(v)));
#else
  return bit_cast<V>(_mm256_permutevar8x32_ps(bit_cast<Floats>(v), bit_cast<__m256i>(from)));
#endif
#else
  return v;
#endif
}

LANEMATH_INLINE Floats even_lanes(Floats low, Floats high) {
#if defined(__AVX512F__)
  return _mm512_permutex2var_ps(low, bit_cast<__m512i>(2 * lane_indices<Ints>()), high);
#elif defined(__AVX2__)
  const __m256d pairs = _mm256_castps_pd(_mm256_shuffle_ps(low, high, _MM_SHUFFLE(2, 0, 2, 0)));
  return _mm256_castpd_ps(_mm256_permute4x64_pd(pairs, _MM_SHUFFLE(3, 1, 2, 0)));
#else
  return _mm_shuffle_ps(low, high, _MM_SHUFFLE(2, 0, 2, 0));
#endif
}

LANEMATH_INLINE Floats alternate_with_zeros(Halves<Floats>::Half half) {
#if defined(__AVX512F__)
  return bit_cast<Floats>(_mm512_maskz_cvtepu32_epi64(0xFF, bit_cast<__m256i>(half)));
#elif defined(__AVX2__)
  return bit_cast<Floats>(_mm256_cvtepu32_epi64(bit_cast<__m128i>(half)));
#else
  return Floats{half[0], 0, half[1], 0};
#endif
}

}  // namespace lanemath::LANEMATH_LEVEL
