// The WebAssembly side of ../factor.h.
#pragma once

#include "kernels/simd/factor.h"

namespace lanemath::LANEMATH_LEVEL {

template <class T>
using Factor = Vec<T>;

template <class T>
LANEMATH_INLINE Factor<T> load_factor(const T* from) {
  return broadcast(*from);
}

}  // namespace lanemath::LANEMATH_LEVEL
