// The Arm side of ../factor.h.
#pragma once

#include "kernels/simd/factor.h"

namespace lanemath::LANEMATH_LEVEL {

// It stays in a register's first lane, so it costs a plain load, and no turn of a vector pipe.
template <class T>
struct Element {
  T value;
};

template <class T>
using Factor = std::conditional_t<std::is_floating_point_v<T>, Element<T>, Vec<T>>;

template <class T>
LANEMATH_INLINE Factor<T> load_factor(const T* from) {
  if constexpr (std::is_floating_point_v<T>) {
    return {*from};
  } else {
    return broadcast(*from);
  }
}

// In assembly, because GCC turns an element with several uses back into a broadcast.
LANEMATH_INLINE Floats mul_add(Element<float> a, Floats b, Floats c) {
  asm("fmla %0.4s, %1.4s, %2.s[0]" : "+w"(c) : "w"(b), "w"(a.value));
  return c;
}

LANEMATH_INLINE Doubles mul_add(Element<double> a, Doubles b, Doubles c) {
  asm("fmla %0.2d, %1.2d, %2.d[0]" : "+w"(c) : "w"(b), "w"(a.value));
  return c;
}

}  // namespace lanemath::LANEMATH_LEVEL
