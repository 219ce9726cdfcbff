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

// Only the first `lanes` lanes of a vector, a power of two. The others load as 0.
template <class T, size_t lanes>
struct Piece {
  size_t index;

  LANEMATH_INLINE Vec<T> load(const T* array) const { return load_low<lanes>(array + index); }
  LANEMATH_INLINE void store(Vec<T> v, T* array) const { store_low<lanes>(v, array + index); }
};

// How a loop covers the elements that fill no whole vector. Pieces run the body several times, but
// unlike a masked store each can be forwarded to the next load of it. That suits the cheapest
// bodies, on arrays that are updated again and again.
enum class Edges { in_one_part, in_pieces };

template <Edges edges, class T, size_t lanes = kLanes<T> / 2, class Body>
LANEMATH_INLINE void cover_edge(size_t index, size_t count, Body body) {
  if constexpr (edges == Edges::in_one_part) {
    if (count != 0) {
      body(Part<T>{index, count});
    }
  } else if constexpr (lanes != 0) {
    if ((count & lanes) != 0) {
      body(Piece<T, lanes>{index});
    }
    cover_edge<edges, T, lanes / 2>(index + (count & lanes), count, body);
  }
}

// For bodies whose speed is that of their loads and stores. The loop is unrolled, and a long one
// first steps to a boundary, so that no vector of `output` straddles two cache lines. An element's
// lane then depends on the address, so the body must not carry a sum.
template <Edges edges = Edges::in_one_part, class T, class Body>
[[gnu::flatten]] LANEMATH_INLINE void for_each_aligned_vector(size_t n, const T* output,
                                                              Body body) {
  constexpr size_t kUnroll = 4;
  size_t i = 0;
  if (n >= 2 * kUnroll * kLanes<T>) {
    i = count_before_boundary(output);
    cover_edge<edges, T>(0, i, body);
    const size_t end = n - (n - i) % (kUnroll * kLanes<T>);
    for (; i != end; i += kUnroll * kLanes<T>) {
      LANEMATH_UNROLL
      for (size_t k = 0; k < kUnroll; ++k) {
        body(Whole<T>{i + k * kLanes<T>});
      }
    }
  }
  for (; i + kLanes<T> <= n; i += kLanes<T>) {
    body(Whole<T>{i});
  }
  cover_edge<edges, T>(i, n - i, body);
}

// y = function(x), for functions that take a while. y may be x.
//
// A load waits for an earlier store to the same offset in any page, and so for the function's
// result. Where y lies a little past x in its page, as two allocations in a row often do, every
// load would. The loop then runs backwards, which leaves those stores behind it.
template <class T, class Function>
[[gnu::flatten]] LANEMATH_INLINE void transform(const T* x, T* y, size_t n, Function function) {
  constexpr size_t kUnroll = 4;
  constexpr size_t kGroup = kUnroll * kLanes<T>;
  constexpr size_t kPage = 4096;
  constexpr size_t kPendingBytes = 1024;  // about how far the stores lag behind the loads
  const auto one = [=](size_t first, size_t count) {
    for_each_vector<T>(count, [=](auto at) { at.store(function(at.load(x + first)), y + first); });
  };
  size_t done = 0;
  if (n >= 2 * kGroup) {
    const size_t head = count_before_boundary(y);
    one(0, head);
    const size_t groups = (n - head) / kGroup;
    done = head + groups * kGroup;
    const size_t lead = (reinterpret_cast<uintptr_t>(y) - reinterpret_cast<uintptr_t>(x)) % kPage;
    const bool backwards = lead != 0 && lead < kPendingBytes;
    const size_t step = backwards ? -kGroup : kGroup;
    for (size_t i = backwards ? done - kGroup : head, left = groups; left > 0; i += step, --left) {
      Vec<T> group[kUnroll];
      LANEMATH_UNROLL
      for (size_t k = 0; k < kUnroll; ++k) {
        group[k] = load(x + i + k * kLanes<T>);
      }
      LANEMATH_UNROLL
      for (size_t k = 0; k < kUnroll; ++k) {
        store(function(group[k]), y + i + k * kLanes<T>);
      }
    }
  }
  one(done, n - done);
}

}  // namespace lanemath::LANEMATH_LEVEL
