// The Arm side of ../shuffle.h.
#pragma once

#include "kernels/simd/shuffle.h"

namespace lanemath::LANEMATH_LEVEL {

template <class V>
LANEMATH_INLINE V rotate_lanes(V v, size_t count) {
  const auto bytes = static_cast<uint8_t>(count * sizeof(LaneOf<V>));
  const Vec<uint8_t> from = (lane_indices<Vec<uint8_t>>() + bytes) % kVectorBytes;
  return bit_cast<V>(vqtbl1q_u8(bit_cast<uint8x16_t>(v), from));
}

LANEMATH_INLINE Floats even_lanes(Floats low, Floats high) { return vuzp1q_f32(low, high); }

LANEMATH_INLINE Floats alternate_with_zeros(Halves<Floats>::Half half) {
  return bit_cast<Floats>(vmovl_u32(bit_cast<uint32x2_t>(half)));
}

}  // namespace lanemath::LANEMATH_LEVEL
