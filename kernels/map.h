// The elementwise loop shape. Its body is written once and serves whole vectors and the tail:
//
//   for_each_vector<float>(n, [=](auto at) { at.store(at.load(x) * at.load(y), out); });
#pragma once

#include "kernels/simd/memory.h"

namespace lanemath::LANEMATH_LEVEL {

// A whole vector, `index` elements into each array.
template <class T>
struct Whole {
  size_t index;

  LANEMATH_INLINE Vec<T> load(const T* array) const { return LANEMATH_LEVEL::load(array + index); }
  LANEMATH_INLINE Vec<T> or_else(Vec<T> v, T /*fill*/) const { return v; }
  LANEMATH_INLINE void store(Vec<T> v, T* array) const { LANEMATH_LEVEL::store(v, array + index); }
};

// Only the first `count` lanes of one. The others load as 0, and or_else() replaces them.
template <class T>
struct Part {
  size_t index;
  size_t count;

  LANEMATH_INLINE Vec<T> load(const T* array) const { return load_first(array + index, count); }
  LANEMATH_INLINE Vec<T> or_else(Vec<T> v, T fill) const { return keep_first(v, count, fill); }
  LANEMATH_INLINE void store(Vec<T> v, T* array) const { store_first(v, array + index, count); }
};

// Calls body(at) for each vector of n elements, in order.
template <class T, class Body>
[[gnu::flatten]] LANEMATH_INLINE void for_each_vector(size_t n, Body body) {
  size_t i = 0;
  for (; i + kLanes<T> <= n; i += kLanes<T>) {
    body(Whole<T>{i});
  }
  if (i < n) {
    body(Part<T>{i, n - i});
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
