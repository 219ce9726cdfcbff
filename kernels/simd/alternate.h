// Moves values between neighbouring lanes and every second lane.
#pragma once

#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL {

// Lanes 0, 2, 4... of `low`, then those of `high`.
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

// Each lane of half a vector, followed by a zero.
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
