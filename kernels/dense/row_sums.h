// y = alpha * a * x + beta * y. A tile of rows shares its loads of x, and the shuffles that sum
// its lanes.
#pragma once

#include "kernels/dot.h"
#include "kernels/strided.h"

namespace lanemath::LANEMATH_LEVEL {

// The sums of `height` rows times x, over the n columns from `begin` on.
template <class T, size_t height>
[[gnu::flatten]] LANEMATH_INLINE Vec<T, height> sum_rows(Rows<const T> a, const T* x, size_t begin,
                                                         size_t n) {
  Vec<T> sums[height] = {};
  for_each_vector<T>(n, [&](auto at) {
    const Vec<T> factor = at.load(x + begin);
    LANEMATH_UNROLL
    for (size_t r = 0; r < height; ++r) {
      sums[r] = mul_add(at.load(a.data + r * a.stride + begin), factor, sums[r]);
    }
  });
  return sum_lanes_of_each(sums);
}

template <class T, size_t height>
LANEMATH_INLINE void multiply_tile(Rows<const T> a, size_t columns, const T* x, T* y, T alpha,
                                   T beta) {
  using Sums = Vec<T, height>;
  const Sums sums =
      fold_in_blocks(columns, kLongestChain * kLanes<T>, kAdd,
                     [=](size_t begin, size_t n) { return sum_rows<T, height>(a, x, begin, n); });
  store(beta == 0 ? alpha * sums : alpha * sums + beta * load<T, height>(y), y);
}

template <class T>
void multiply_matrix_vector(Rows<const T> a, size_t rows, size_t columns, const T* x, T* y, T alpha,
                            T beta) {
  constexpr size_t kHeight = min<size_t>(4, kLanes<T>);
  size_t r = 0;
  for (; r + kHeight <= rows; r += kHeight) {
    multiply_tile<T, kHeight>({a.data + r * a.stride, a.stride}, columns, x, y + r, alpha, beta);
  }
  for (; r < rows; ++r) {
    const T sum = alpha * dot(a.data + r * a.stride, x, columns);
    y[r] = beta == 0 ? sum : sum + beta * y[r];
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
