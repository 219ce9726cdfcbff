// The x86-64 side of ../segments.h.
#pragma once

#include "kernels/simd/segments.h"

namespace lanemath::LANEMATH_LEVEL {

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

LANEMATH_INLINE void transpose_quads(Quad (&rows)[4]) {
  _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
}

template <class V>
LANEMATH_INLINE VectorPair<V> unzip_segments(V a, V b) {
  const auto x = bit_cast<Floats>(a);
  const auto y = bit_cast<Floats>(b);
#if defined(__AVX512F__)
  return {bit_cast<V>(_mm512_shuffle_f32x4(x, y, 0x88)),
          bit_cast<V>(_mm512_shuffle_f32x4(x, y, 0xDD))};
#elif defined(__AVX2__)
  return {bit_cast<V>(_mm256_permute2f128_ps(x, y, 0x20)),
          bit_cast<V>(_mm256_permute2f128_ps(x, y, 0x31))};
#else
  return {bit_cast<V>(x), bit_cast<V>(y)};
#endif
}

}  // namespace lanemath::LANEMATH_LEVEL
