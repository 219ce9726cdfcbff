// Shuffles within the 16-byte segments of a vector, which are cheap at every level.
#pragma once

#include "kernels/simd/arithmetic.h"
#include "kernels/simd/memory.h"

namespace lanemath::LANEMATH_LEVEL {

template <class T>
inline constexpr size_t kSegmentLanes = 16 / sizeof(T);

// The vector whose segment s is read from address_of(s).
template <class T, class AddressOf>
LANEMATH_INLINE Vec<T> load_segments(AddressOf address_of) {
  const auto segment = [&](size_t s) {
    return bit_cast<__m128>(load<T, kSegmentLanes<T>>(address_of(s)));
  };
#if defined(__AVX512F__)
  __m512 v = _mm512_castps128_ps512(segment(0));
  v = _mm512_insertf32x4(v, segment(1), 1);
  v = _mm512_insertf32x4(v, segment(2), 2);
  return bit_cast<Vec<T>>(_mm512_insertf32x4(v, segment(3), 3));
#elif defined(__AVX2__)
  return bit_cast<Vec<T>>(_mm256_set_m128(segment(1), segment(0)));
#else
  return bit_cast<Vec<T>>(segment(0));
#endif
}

// In each segment, a0 b0 a1 b1...: the first half of that goes to `low`, the rest to `high`.
template <class V>
LANEMATH_INLINE void interleave_segments(V a, V b, V& low, V& high) {
  const auto x = bit_cast<Vec<long long>>(a);
  const auto y = bit_cast<Vec<long long>>(b);
  if constexpr (sizeof(LaneOf<V>) == 1) {
    low = bit_cast<V>(LANEMATH_INTRINSIC(unpacklo_epi8)(x, y));
    high = bit_cast<V>(LANEMATH_INTRINSIC(unpackhi_epi8)(x, y));
  } else if constexpr (sizeof(LaneOf<V>) == 2) {
    low = bit_cast<V>(LANEMATH_INTRINSIC(unpacklo_epi16)(x, y));
    high = bit_cast<V>(LANEMATH_INTRINSIC(unpackhi_epi16)(x, y));
  } else if constexpr (sizeof(LaneOf<V>) == 4) {
    low = bit_cast<V>(LANEMATH_INTRINSIC(unpacklo_epi32)(x, y));
    high = bit_cast<V>(LANEMATH_INTRINSIC(unpackhi_epi32)(x, y));
  } else {
    low = bit_cast<V>(LANEMATH_INTRINSIC(unpacklo_epi64)(x, y));
    high = bit_cast<V>(LANEMATH_INTRINSIC(unpackhi_epi64)(x, y));
  }
}

// Transposes the square that the rows' first segments form, and likewise for the other segments.
template <class V, size_t n>
LANEMATH_INLINE void transpose_segments(V (&rows)[n]) {
  static_assert(n == kSegmentLanes<LaneOf<V>>);
  LANEMATH_UNROLL
  for (int round = 0; round < __builtin_ctz(n); ++round) {
    V mixed[n];
    LANEMATH_UNROLL
    for (size_t i = 0; i < n / 2; ++i) {
      interleave_segments(rows[i], rows[i + n / 2], mixed[2 * i], mixed[2 * i + 1]);
    }
    LANEMATH_UNROLL
    for (size_t i = 0; i < n; ++i) {
      rows[i] = mixed[i];
    }
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
