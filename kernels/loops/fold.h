// The reducing loop shape. Its step is written once, and takes the vector at `at` into a sum:
//
//   fold<float, 4>(n, x, kAdd, [=](Floats sum, auto at) { return sum + at.load(x); });
//
// A load that straddles two cache lines costs two, so long arrays are read from a vector boundary
// on. Yet the result must not depend on the address. Think of the accumulators' lanes as one ring,
// with element i in place i modulo its size. Starting elsewhere only turns the ring: each place
// still takes the same elements in the same order. And halving a ring, by combining each place with
// the opposite one, pairs the same places however it is turned.
#pragma once

#include "kernels/loops/map.h"
#include "kernels/simd/across.h"
#include "kernels/simd/shuffle.h"

namespace lanemath::LANEMATH_LEVEL {

// No lane adds more terms than this one after another, which keeps a float sum within 1e-5.
inline constexpr size_t kLongestChain = 256;

inline constexpr auto kAdd = [](auto a, auto b) -> decltype(a) { return a + b; };

// `first` in the first `count` lanes, and `rest` in the others.
template <class V>
LANEMATH_INLINE V splice(V first, V rest, size_t count) {
  using Mask = MaskOf<V>;
  return lane_indices<Mask>() < static_cast<LaneOf<Mask>>(count) ? first : rest;
}

// Calls body(at, merge) for each vector from `begin` to `end`. The last one may reach back before
// its elements, which is cheaper than a partial load; merge(old, updated) keeps the old sums in the
// lanes that do not count.
template <class T, class Body>
LANEMATH_INLINE void for_each_term(size_t begin, size_t end, Body body) {
  if (end < kLanes<T>) {
    body(Part<T>{0, end}, [=](Vec<T> old, Vec<T> updated) { return splice(updated, old, end); });
    return;
  }
  size_t i = begin;
  for (; i + kLanes<T> <= end; i += kLanes<T>) {
    body(Whole<T>{i}, [](Vec<T> /*old*/, Vec<T> updated) { return updated; });
  }
  if (i < end) {
    body(Whole<T>{end - kLanes<T>},
         [=](Vec<T> old, Vec<T> updated) { return splice(old, updated, i + kLanes<T> - end); });
  }
}

// A whole vector, `index` elements into each array, with its lanes rotated.
template <class T>
struct Rotated {
  size_t index;
  size_t count;

  LANEMATH_INLINE Vec<T> load(const T* array) const {
    return rotate_lanes(LANEMATH_LEVEL::load(array + index), count);
  }
};

// Folds the elements from `begin` to `end`, a multiple of the ring's size, into one vector.
template <class T, size_t ways, class Combine, class Step>
LANEMATH_INLINE Vec<T> fold_rounds(size_t begin, size_t end, const T* array, Combine combine,
                                   Step step) {
  constexpr size_t kRing = ways * kLanes<T>;
  const size_t head = kCanRotate ? count_before_boundary(array + begin) : 0;
  const size_t tail = kLanes<T> - head;

  // The elements before the first boundary and those after the last share the last accumulator.
  Vec<T> sums[ways] = {};
  Vec<T>& shared = sums[ways - 1];
  shared = splice(shared, step(shared, Rotated<T>{begin, head}), tail);
  for (size_t i = begin + head;; i += kRing) {
    LANEMATH_UNROLL
    for (size_t k = 0; k < ways - 1; ++k) {
      sums[k] = step(sums[k], Whole<T>{i + k * kLanes<T>});
    }
    if (i + kRing >= end) {
      break;
    }
    shared = step(shared, Whole<T>{i + kRing - kLanes<T>});
  }
  shared = splice(step(shared, Rotated<T>{end - kLanes<T>, head}), shared, tail);

  LANEMATH_UNROLL
  for (size_t half = ways / 2; half > 0; half /= 2) {
    LANEMATH_UNROLL
    for (size_t k = 0; k < half; ++k) {
      sums[k] = combine(sums[k], sums[k + half]);
    }
  }
  return rotate_lanes(sums[0], tail);
}

template <class T, size_t ways, class Combine, class Step>
LANEMATH_INLINE T fold_block(size_t begin, size_t n, const T* array, Combine combine, Step step) {
  constexpr size_t kRing = ways * kLanes<T>;
  Vec<T> sum{};
  size_t done = 0;
  if (n >= 8 * kLanes<T>) {
    done = n / kRing * kRing;
    sum = fold_rounds<T, ways>(begin, begin + done, array, combine, step);
  }
  for_each_term<T>(begin + done, begin + n,
                   [&](auto at, auto merge) { sum = merge(sum, step(sum, at)); });
  return fold_lanes(sum, combine);
}

template <class Combine, class Block>
[[gnu::flatten, gnu::noinline]] auto fold_pairwise(size_t begin, size_t n, size_t block,
                                                   Combine combine, const Block& part)
    -> decltype(part(begin, n)) {
  if (n <= block) {
    return part(begin, n);
  }
  const size_t half = (n / 2 + block - 1) / block * block;
  const auto first = fold_pairwise(begin, half, block, combine, part);
  return combine(first, fold_pairwise(begin + half, n - half, block, combine, part));
}

// Combines part(begin, count) over blocks of at most `block` elements. It does so as a balanced
// tree, so that rounding errors grow only with the logarithm of their number.
template <class Combine, class Block>
LANEMATH_INLINE auto fold_in_blocks(size_t n, size_t block, Combine combine, Block part) {
  if (n <= block) [[likely]] {
    return part(0, n);
  }
  return fold_pairwise(0, n, block, combine,
                       Block(part));  // a copy, so that only this path spills it
}

// Reduces n elements, starting from zero, with `ways` accumulators: a power of two, up to 8.
// `combine` is commutative and takes scalars and vectors. Loads from `array` are the aligned ones.
template <class T, size_t ways, class Combine, class Step>
LANEMATH_INLINE T fold(size_t n, const T* array, Combine combine, Step step) {
  return fold_in_blocks(n, kLongestChain * ways * kLanes<T>, combine,
                        [=](size_t begin, size_t count) {
                          return fold_block<T, ways>(begin, count, array, combine, step);
                        });
}

}  // namespace lanemath::LANEMATH_LEVEL
