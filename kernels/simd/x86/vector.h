// The x86-64 side of ../vector.h.
#pragma once

#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL {

template <class V>
LANEMATH_INLINE Halves<V> split(V v) {
  using Half = typename Halves<V>::Half;
  if constexpr (sizeof(V) == 64) {
    const auto bits = bit_cast<Vec<float, sizeof(V) / 4>>(v);
    return {bit_cast<Half>(_mm512_castps512_ps256(bits)),
            bit_cast<Half>(_mm512_extractf32x8_ps(bits, 1))};
  } else if constexpr (sizeof(V) == 32) {
    const auto bits = bit_cast<Vec<float, sizeof(V) / 4>>(v);
    return {bit_cast<Half>(_mm256_castps256_ps128(bits)),
            bit_cast<Half>(_mm256_extractf128_ps(bits, 1))};
  } else {
    return split_lane_by_lane(v);
  }
}

template <class V>
LANEMATH_INLINE void pin_to_register(V& v) {
  asm volatile("" : "+v"(v));
}

}  // namespace lanemath::LANEMATH_LEVEL
