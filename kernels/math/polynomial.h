#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

// c0 + c1 x + c2 x^2 + ..., by Horner's rule.
template <class V, class... Higher>
LANEMATH_INLINE V polynomial(V x, LaneOf<V> c0, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return broadcast(c0);
  } else {
    return mul_add(polynomial(x, higher...), x, broadcast(c0));
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
