// The WebAssembly side of ../vector.h.
#pragma once

#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL {

template <class V>
LANEMATH_INLINE Halves<V> split(V v) {
  return split_lane_by_lane(v);
}

// The engine allots the registers, and takes no hints.
template <class V>
LANEMATH_INLINE void pin_to_register(V& /*v*/) {}

}  // namespace lanemath::LANEMATH_LEVEL
