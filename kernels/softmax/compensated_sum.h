#pragma once

#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL::softmax {

// Kahan's sum, whose error does not grow with the count. Feed it short plain sums, to spread its
// cost.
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
};

}  // namespace lanemath::LANEMATH_LEVEL::softmax
