// The Arm side of ../vector.h.
#pragma once

#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL {

template <class V>
LANEMATH_INLINE Halves<V> split(V v) {
  using Half = typename Halves<V>::Half;
  if constexpr (sizeof(V) == 16) {
    const auto bits = bit_cast<uint32x4_t>(v);
    return {bit_cast<Half>(vget_low_u32(bits)), bit_cast<Half>(vget_high_u32(bits))};
  } else {
    return split_lane_by_lane(v);
  }
}

template <class V>
LANEMATH_INLINE void pin_to_register(V& v) {
  asm volatile("" : "+w"(v));
}

}  // namespace lanemath::LANEMATH_LEVEL
