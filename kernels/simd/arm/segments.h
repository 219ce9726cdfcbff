// The Arm side of ../segments.h. A vector is one segment.
#pragma once

#include "kernels/simd/segments.h"

namespace lanemath::LANEMATH_LEVEL {

template <class T, class AddressOf>
LANEMATH_INLINE Vec<T> load_segments(AddressOf address_of) {
  return load<T>(address_of(0));
}

LANEMATH_INLINE Floats join_quads(const Quad (&quads)[kQuads]) { return quads[0]; }

template <class V>
LANEMATH_INLINE void interleave_segments(V a, V b, V& low, V& high) {
  if constexpr (sizeof(LaneOf<V>) == 1) {
    const auto x = bit_cast<uint8x16_t>(a);
    const auto y = bit_cast<uint8x16_t>(b);
    low = bit_cast<V>(vzip1q_u8(x, y));
    high = bit_cast<V>(vzip2q_u8(x, y));
  } else if constexpr (sizeof(LaneOf<V>) == 2) {
    const auto x = bit_cast<uint16x8_t>(a);
    const auto y = bit_cast<uint16x8_t>(b);
    low = bit_cast<V>(vzip1q_u16(x, y));
    high = bit_cast<V>(vzip2q_u16(x, y));
  } else if constexpr (sizeof(LaneOf<V>) == 4) {
    const auto x = bit_cast<uint32x4_t>(a);
    const auto y = bit_cast<uint32x4_t>(b);
    low = bit_cast<V>(vzip1q_u32(x, y));
    high = bit_cast<V>(vzip2q_u32(x, y));
  } else {
    const auto x = bit_cast<uint64x2_t>(a);
    const auto y = bit_cast<uint64x2_t>(b);
    low = bit_cast<V>(vzip1q_u64(x, y));
    high = bit_cast<V>(vzip2q_u64(x, y));
  }
}

LANEMATH_INLINE void transpose_quads(Quad (&rows)[4]) { transpose_segments(rows); }

template <class V>
LANEMATH_INLINE VectorPair<V> unzip_segments(V a, V b) {
  return {a, b};
}

}  // namespace lanemath::LANEMATH_LEVEL
