// Operations across the lanes of a vector.
#pragma once

#include "kernels/simd/arithmetic.h"
#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL {

// Combines the two halves of v, again and again, down to one lane.
template <class V, class Combine>
LANEMATH_INLINE LaneOf<V> fold_lanes(V v, Combine combine) {
  if constexpr (kLanesOf<V> == 2) {
    // On the lanes as scalars, GCC would choose the slow horizontal add.
    return combine(v, V{v[1], v[0]})[0];
  } else {
    const auto [low, high] = split(v);
    return fold_lanes(combine(low, high), combine);
  }
}

template <class V>
LANEMATH_INLINE LaneOf<V> sum_lanes(V v) {
  return fold_lanes(v, [](auto a, auto b) -> decltype(a) { return a + b; });
}

// Whether a NaN survives depends on its lane.
template <class V>
LANEMATH_INLINE LaneOf<V> max_lanes(V v) {
  return fold_lanes(v, [](auto a, auto b) { return max(a, b); });
}

// Whether a comparison of full registers held in any lane.
template <class Mask>
LANEMATH_INLINE bool any(Mask mask);

// Bit i tells whether a comparison of 32-bit lanes held in lane i.
LANEMATH_INLINE uint32_t lane_bits(Ints mask);

}  // namespace lanemath::LANEMATH_LEVEL

#include LANEMATH_BACK_END(across.h)
