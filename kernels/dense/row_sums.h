// y = alpha * a * x + beta * y. A tile of rows shares its loads of x, and the shuffles that sum
// its lanes.
//
// The rows of a tile are far apart, one from each of several bands of the matrix. Each band is then
// read from start to end, which the prefetchers follow; neighbouring rows read in step confuse
// them, and come from L2 at little more than half the speed.
#pragma once

#include "kernels/dot.h"
#include "kernels/strided.h"

namespace lanemath::LANEMATH_LEVEL {

// Eight sums cover the latency of the multiply-adds.
template <class T>
inline constexpr size_t kTallestTile = min<size_t>(8, kLanes<T>);

template <size_t height, class T>
LANEMATH_INLINE Vec<T, height> sum_rows(Rows<const T> a, size_t columns, const T* x) {
  Vec<T> sums[height] = {};
  const auto add_products = [&](auto at, auto merge) {
    const Vec<T> factor = at.load(x);
    LANEMATH_UNROLL
    for (size_t r = 0; r < height; ++r) {
      sums[r] = merge(sums[r], mul_add(at.load(a.data + r * a.stride), factor, sums[r]));
    }
  };
  for_each_term<T>(0, columns, add_products);
  return sum_lanes_of_each(sums);
}

// Computes as many rows as make whole tiles, and returns their number.
template <size_t height, class T>
[[gnu::flatten]] LANEMATH_INLINE size_t multiply_tiles(Rows<const T> a, size_t rows, size_t columns,
                                                       const T* x, T* y, T alpha, T beta) {
  const size_t count = rows / height;
  // A small matrix is likely to be in L1, and gains more from storing a tile's sums together.
  const bool in_bands =
      height == kTallestTile<T> && columns * sizeof(T) >= 128 && rows * columns * sizeof(T) > 32768;
  const size_t gap = in_bands ? count : 1;
  const size_t step = in_bands ? 1 : height;
  for (size_t r = 0; r < count * step; r += step) {
    const Vec<T, height> sums =
        alpha * sum_rows<height, T>({a.data + r * a.stride, gap * a.stride}, columns, x);
    if (gap == 1) {
      store(beta == 0 ? sums : sums + beta * load<T, height>(y + r), y + r);
      continue;
    }
    LANEMATH_UNROLL
    for (size_t k = 0; k < height; ++k) {
      T& element = y[r + k * gap];
      element = beta == 0 ? sums[k] : sums[k] + beta * element;
    }
  }
  return count * height;
}

template <class T>
void multiply_matrix_vector(Rows<const T> a, size_t rows, size_t columns, const T* x, T* y, T alpha,
                            T beta) {
  size_t r = 0;
  if (columns <= kLongestChain * kLanes<T>) {
    r = multiply_tiles<kTallestTile<T>>(a, rows, columns, x, y, alpha, beta);
    if constexpr (kTallestTile<T> == 8) {
      r += multiply_tiles<4, T>({a.data + r * a.stride, a.stride}, (rows - r) & 4, columns, x,
                                y + r, alpha, beta);
    }
  }
  for (; r < rows; ++r) {
    const T sum = alpha * dot(a.data + r * a.stride, x, columns);
    y[r] = beta == 0 ? sum : sum + beta * y[r];
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
