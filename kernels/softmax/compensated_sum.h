#pragma once

#include "kernels/simd/across.h"

namespace lanemath::LANEMATH_LEVEL::softmax {

// How many terms are added plainly before their sum joins a compensated one.
inline constexpr size_t kBand = 4;

// In pairs, so that no term is rounded more than twice.
template <class V>
LANEMATH_INLINE V sum_of_band(const V (&terms)[kBand]) {
  return (terms[0] + terms[1]) + (terms[2] + terms[3]);
}

// Kahan's sum, whose error does not grow with the count.
template <class V>
struct CompensatedSum {
  V total;
  V excess;

  LANEMATH_INLINE void add(V value) {
    const V corrected = value - excess;
    const V sum = total + corrected;
    excess = (sum - total) - corrected;
    total = sum;
  }

  // The sum of all lanes, none of them negative, rounded once. Each lane is cut at the last digit
  // of `bound`, which is at least their sum, so that the upper parts add up exactly.
  [[nodiscard]] LANEMATH_INLINE LaneOf<V> across_lanes(LaneOf<V> bound) const {
    const V cutter = broadcast(bound);
    const V upper = (total + cutter) - cutter;
    return sum_lanes(upper) + sum_lanes((total - upper) - excess);
  }
};

}  // namespace lanemath::LANEMATH_LEVEL::softmax
