// y = alpha * a * x + beta * y. A tile of rows shares its loads of x, and the shuffles that sum
// its lanes. Each function here takes the rows that make whole tiles, and hands the rest on.
#pragma once

#include "kernels/arguments/strided.h"
#include "kernels/loops/dot.h"
#include "kernels/loops/streams.h"

namespace lanemath::LANEMATH_LEVEL {

// Eight sums cover the latency of the multiply-adds.
template <class T>
inline constexpr size_t kTallestTile = min<size_t>(8, kLanes<T>);

template <size_t height, Source source, class T>
LANEMATH_INLINE Vec<T, height> sum_rows(Rows<const T> a, size_t columns, const T* x) {
  Vec<T> sums[height] = {};
  for_each_term<T>(0, columns, [&](auto at, auto merge) {
    const Vec<T> factor = at.load(x);
    LANEMATH_UNROLL
    for (size_t r = 0; r < height; ++r) {
      const Vec<T> row = load_stream<source>(at, a.data + r * a.stride);
      sums[r] = merge(sums[r], mul_add(row, factor, sums[r]));
    }
  });
  return sum_lanes_of_each(sums);
}

template <class T>
LANEMATH_INLINE void put_sum(T sum, T* y, T beta) {
  *y = beta == 0 ? sum : sum + beta * *y;
}

template <class V, class T>
LANEMATH_INLINE void put_sums(V sums, T* y, T beta) {
  store(beta == 0 ? sums : sums + beta * load<T, kLanesOf<V>>(y), y);
}

template <class T>
[[gnu::noinline]] void multiply_row_by_row(Rows<const T> a, size_t rows, size_t columns, const T* x,
                                           T* y, T alpha, T beta) {
  for (; rows != 0; --rows, a.data += a.stride) {
    put_sum(alpha * dot(a.data, x, columns), y++, beta);
  }
}

template <size_t height, class T>
[[gnu::flatten, gnu::noinline]] void multiply_in_tiles(Rows<const T> a, size_t rows, size_t columns,
                                                       const T* x, T* y, T alpha, T beta) {
  for (; rows >= height; rows -= height, a.data += height * a.stride, y += height) {
    put_sums(alpha * sum_rows<height, Source::near>(a, columns, x), y, beta);
  }
  if (rows == 0) {
    return;
  }
  if constexpr (height > 4) {
    multiply_in_tiles<height / 2>(a, rows, columns, x, y, alpha, beta);
  } else {
    multiply_row_by_row(a, rows, columns, x, y, alpha, beta);
  }
}

template <Source source, class T>
[[gnu::flatten, gnu::noinline]] void multiply_in_bands(Rows<const T> a, size_t rows, size_t columns,
                                                       const T* x, T* y, T alpha, T beta) {
  constexpr auto kBands = min(kStreams<source>, kLanes<T>);
  const size_t gap = rows / kBands;
  for (size_t r = 0; r < gap; ++r) {
    const auto sums =
        alpha * sum_rows<kBands, source, T>({a.data + r * a.stride, gap * a.stride}, columns, x);
    LANEMATH_UNROLL
    for (size_t k = 0; k < kBands; ++k) {
      put_sum(sums[k], y + r + k * gap, beta);
    }
  }
  const size_t done = gap * kBands;
  multiply_in_tiles<kBands, T>({a.data + done * a.stride, a.stride}, rows - done, columns, x,
                               y + done, alpha, beta);
}

// For contiguous rows so short that a vector holds several.
template <size_t columns, class T>
[[gnu::noinline]] void multiply_short_rows(const T* a, size_t rows, const T* x, T* y, T alpha,
                                           T beta) {
  Vec<T> factor{};
  LANEMATH_UNROLL
  for (size_t i = 0; i < kLanes<T>; ++i) {
    factor[i] = x[i % columns];
  }
  for (; rows >= kLanes<T>; rows -= kLanes<T>, a += columns * kLanes<T>, y += kLanes<T>) {
    Vec<T> products[columns];
    LANEMATH_UNROLL
    for (size_t k = 0; k < columns; ++k) {
      products[k] = load(a + k * kLanes<T>) * factor;
    }
    put_sums(alpha * sum_lanes_of_each<Vec<T>, columns, columns>(products), y, beta);
  }
  multiply_in_tiles<kTallestTile<T>, T>({a, columns}, rows, columns, x, y, alpha, beta);
}

template <class T>
void multiply_matrix_vector(Rows<const T> a, size_t rows, size_t columns, const T* x, T* y, T alpha,
                            T beta) {
  if constexpr (4 < kLanes<T>) {
    if (columns == 4 && a.stride == 4) {
      return multiply_short_rows<4>(a.data, rows, x, y, alpha, beta);
    }
  }
  if constexpr (8 < kLanes<T>) {
    if (columns == 8 && a.stride == 8) {
      return multiply_short_rows<8>(a.data, rows, x, y, alpha, beta);
    }
  }
  const size_t row_bytes = columns * sizeof(T);
  if (columns > kLongestChain * kLanes<T>) {
    multiply_row_by_row(a, rows, columns, x, y, alpha, beta);
  } else if (row_bytes <= 128 || rows * row_bytes <= kSmallestL1) {
    // Here bands would not repay the separate store of each sum.
    multiply_in_tiles<kTallestTile<T>>(a, rows, columns, x, y, alpha, beta);
  } else if (counts_as_far(a, rows * row_bytes)) {
    multiply_in_bands<Source::far>(a, rows, columns, x, y, alpha, beta);
  } else {
    multiply_in_bands<Source::near>(a, rows, columns, x, y, alpha, beta);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
