// The WebAssembly side of ../shuffle.h.
#pragma once

#include "kernels/simd/shuffle.h"

namespace lanemath::LANEMATH_LEVEL {

template <class V>
LANEMATH_INLINE V rotate_lanes(V v, size_t count) {
  const auto bytes = static_cast<uint8_t>(count * sizeof(LaneOf<V>));
  const Vec<uint8_t> from = (lane_indices<Vec<uint8_t>>() + bytes) % kVectorBytes;
  return bit_cast<V>(wasm_i8x16_swizzle(bit_cast<v128_t>(v), bit_cast<v128_t>(from)));
}

LANEMATH_INLINE Floats even_lanes(Floats low, Floats high) {
  return __builtin_shufflevector(low, high, 0, 2, 4, 6);
}

LANEMATH_INLINE Floats alternate_with_zeros(Halves<Floats>::Half half) {
  return Floats{half[0], 0, half[1], 0};
}

}  // namespace lanemath::LANEMATH_LEVEL
