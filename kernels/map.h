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

// How many elements of `array` come before the first address that is a multiple of a vector's size.
template <class T>
LANEMATH_INLINE size_t count_before_boundary(const T* array) {
  return -reinterpret_cast<uintptr_t>(array) % kVectorBytes / sizeof(T);
}

// For cheap bodies, whose speed is that of their loads and stores. The loop is unrolled, and a long
// one starts with a Part, so that no later vector of `output` straddles two cache lines. An
// element's lane then depends on the address, so the body must not carry a sum.
template <class T, class Body>
[[gnu::flatten]] LANEMATH_INLINE void for_each_aligned_vector(size_t n, const T* output,
                                                              Body body) {
  constexpr size_t kUnroll = 4;
  size_t i = 0;
  if (n >= 2 * kUnroll * kLanes<T>) {
    i = count_before_boundary(output);
    if (i != 0) {
      body(Part<T>{0, i});
    }
    for (; i + kUnroll * kLanes<T> <= n; i += kUnroll * kLanes<T>) {
      LANEMATH_UNROLL
      for (size_t k = 0; k < kUnroll; ++k) {
        body(Whole<T>{i + k * kLanes<T>});
      }
    }
  }
  for (; i + kLanes<T> <= n; i += kLanes<T>) {
    body(Whole<T>{i});
  }
  if (i < n) {
    body(Part<T>{i, n - i});
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
