// Loads and stores of a vector's lowest lanes: a fixed power of two of them, fewer than it has.
#pragma once

#include "kernels/simd/memory.h"

namespace lanemath::LANEMATH_LEVEL {

// The other lanes are 0.
template <size_t lanes, class T>
LANEMATH_INLINE Vec<T> load_low(const T* from) {
#ifdef __AVX512F__
  if constexpr (lanes * sizeof(T) == 32) {
    return bit_cast<Vec<T>>(_mm512_zextsi256_si512(bit_cast<__m256i>(load<T, lanes>(from))));
  } else {
    __m128i low{};
    __builtin_memcpy(&low, from, lanes * sizeof(T));
    return bit_cast<Vec<T>>(_mm512_zextsi128_si512(low));
  }
#else
  return load_first(from, lanes);
#endif
}

template <size_t lanes, class T>
LANEMATH_INLINE void store_low(Vec<T> v, T* to) {
  __builtin_memcpy(to, &v, lanes * sizeof(T));
}

}  // namespace lanemath::LANEMATH_LEVEL
