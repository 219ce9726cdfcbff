// Moving lanes about, within and between vectors.
#pragma once

#include <utility>

#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL {

// Lane i gets lane (i + count) modulo the number of lanes. Unless kCanRotate, count must be 0.
template <class V>
LANEMATH_INLINE V rotate_lanes(V v, size_t count);

// Lanes 0, 2, 4... of `low`, then those of `high`.
LANEMATH_INLINE Floats even_lanes(Floats low, Floats high);

// Each lane of half a vector, followed by a zero.
LANEMATH_INLINE Floats alternate_with_zeros(Halves<Floats>::Half half);

template <size_t lane, class V>
LANEMATH_INLINE LaneOf<V> lane_of_pair(V a, V b) {
  return (lane < kLanesOf<V> ? a : b)[lane % kLanesOf<V>];
}

// Cuts a and then b into runs of `run` lanes, and adds each odd run to the one before it.
template <size_t run, class V, size_t... i>
LANEMATH_INLINE V add_adjacent_runs(V a, V b, std::index_sequence<i...> /*lanes*/) {
  return V{lane_of_pair<i + i / run * run>(a, b)...} +
         V{lane_of_pair<i + i / run * run + run>(a, b)...};
}

// Lane k gets the bits of sum_lanes(vectors[k]), but the vectors share their shuffles. count is a
// power of two, from 2 to the number of lanes. In the recursion, each sum still takes `run` lanes.
template <class V, size_t count, size_t run = kLanesOf<V>>
LANEMATH_INLINE auto sum_lanes_of_each(const V (&vectors)[count]) {
  if constexpr (run == 1) {
    return vectors[0];
  } else if constexpr (count == 1) {
    using Half = typename Halves<V>::Half;
    const auto [low, high] = split(vectors[0]);
    const Half halves[] = {low, high};
    return sum_lanes_of_each<Half, 2, run>(halves);
  } else {
    V sums[count / 2];
    LANEMATH_UNROLL
    for (size_t k = 0; k < count / 2; ++k) {
      sums[k] = add_adjacent_runs<run / 2>(vectors[2 * k], vectors[2 * k + 1],
                                           std::make_index_sequence<kLanesOf<V>>{});
    }
    return sum_lanes_of_each<V, count / 2, run / 2>(sums);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL

#include LANEMATH_BACK_END(shuffle.h)
