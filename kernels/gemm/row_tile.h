// The micro-kernel for dot products of rows: its vectors run along the depth.
#pragma once

#include "kernels/gemm.h"
#include "kernels/map.h"
#include "kernels/simd/across.h"

namespace lanemath::LANEMATH_LEVEL {

inline constexpr size_t kRowTileHeight = 4;

// A row of b takes a register for itself and one for each sum. One is left for a.
inline constexpr size_t kRowTileWidth = (kRegisters - 1) / (kRowTileHeight + 1);

// Computes `width` columns of c from c[row][column] down. Past the last row it repeats that row.
template <class T, size_t width>
void multiply_row_tile(const RowProducts<T>& p, size_t row, size_t column) {
  const size_t height = min(kRowTileHeight, p.a_rows - row);
  const T* a[kRowTileHeight];
  LANEMATH_UNROLL
  for (size_t r = 0; r < kRowTileHeight; ++r) {
    a[r] = p.a.data + (row + min(r, height - 1)) * p.a.stride;
  }
  const T* b = p.b.data + column * p.b.stride;

  Vec<T> sums[width][kRowTileHeight] = {};
  for_each_vector<T>(p.depth, [&](auto at) {
    Vec<T> operands[width];
    LANEMATH_UNROLL
    for (size_t j = 0; j < width; ++j) {
      operands[j] = at.load(b + j * p.b.stride);
    }
    LANEMATH_UNROLL
    for (size_t r = 0; r < kRowTileHeight; ++r) {
      prefetch_to_l2(a[r] + kRowTileHeight * p.a.stride + at.index);
      const Vec<T> factor = at.load(a[r]);
      LANEMATH_UNROLL
      for (size_t j = 0; j < width; ++j) {
        sums[j][r] = mul_add(factor, operands[j], sums[j][r]);
      }
    }
  });

  T* c = p.c.data + row * p.c.stride + column;
  LANEMATH_UNROLL
  for (size_t r = 0; r < kRowTileHeight; ++r) {
    if (r < height) {
      LANEMATH_UNROLL
      for (size_t j = 0; j < width; ++j) {
        c[r * p.c.stride + j] = sum_lanes(sums[j][r]);
      }
    }
  }
}

// Covers the columns from `column` on with tiles of this width, and the rest with a narrower one.
template <class T, size_t width = kRowTileWidth>
void multiply_row_band(const RowProducts<T>& p, size_t row, size_t column) {
  for (; column + width <= p.b_rows; column += width) {
    multiply_row_tile<T, width>(p, row, column);
  }
  if constexpr (width > 1) {
    multiply_row_band<T, width - 1>(p, row, column);
  }
}

// Reads a from afar only once; b should fit in the cache.
template <class T>
void multiply_rows(const RowProducts<T>& p) {
  for (size_t row = 0; row < p.a_rows; row += kRowTileHeight) {
    multiply_row_band(p, row, 0);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
