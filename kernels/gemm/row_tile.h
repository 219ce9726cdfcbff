// The micro-kernel for dot products of rows: its vectors run along the depth.
#pragma once

#include "kernels/gemm/gemm.h"
#include "kernels/loops/map.h"
#include "kernels/simd/across.h"

namespace lanemath::LANEMATH_LEVEL {

inline constexpr size_t kRowTileHeight = 4;

// A row of b takes a register for itself and one for each sum. One is left for a.
inline constexpr size_t kRowTileWidth = (kRegisters - 1) / (kRowTileHeight + 1);

// A tile's rows lie this far apart, so that from tile to tile each continues one long run of
// memory, which the processor fetches ahead better than many short ones.
template <class T>
size_t row_spacing(const RowProducts<T>& p) {
  return (p.a_rows + kRowTileHeight - 1) / kRowTileHeight;
}

// Computes `width` columns of c for the rows from `row` on. Past the last row it repeats that row.
template <class T, size_t width>
void multiply_row_tile(const RowProducts<T>& p, size_t row, size_t column) {
  const size_t spacing = row_spacing(p);
  const T* a[kRowTileHeight];
  LANEMATH_UNROLL
  for (size_t r = 0; r < kRowTileHeight; ++r) {
    a[r] = p.a.data + min(row + r * spacing, p.a_rows - 1) * p.a.stride;
  }
  const T* b = p.b.data + column * p.b.stride;

  Vec<T> sums[width][kRowTileHeight] = {};
  const auto accumulate = [&](auto at) __attribute__((always_inline)) {
    Vec<T> operands[width];
    LANEMATH_UNROLL
    for (size_t j = 0; j < width; ++j) {
      operands[j] = at.load(b + j * p.b.stride);
    }
    LANEMATH_UNROLL
    for (size_t r = 0; r < kRowTileHeight; ++r) {
      const Vec<T> factor = at.load(a[r]);
      LANEMATH_UNROLL
      for (size_t j = 0; j < width; ++j) {
        sums[j][r] = mul_add(factor, operands[j], sums[j][r]);
      }
    }
  };
  // The tail goes first: after the loop, its temporaries would push the sums out of the registers.
  const size_t whole = p.depth / kLanes<T> * kLanes<T>;
  if (whole < p.depth) {
    accumulate(Part<T>{whole, p.depth - whole});
  }
  for (size_t k = 0; k < whole; k += kLanes<T>) {
    accumulate(Whole<T>{k});
  }

  T* c = p.c.data + row * p.c.stride + column;
  LANEMATH_UNROLL
  for (size_t r = 0; r < kRowTileHeight; ++r) {
    if (row + r * spacing < p.a_rows) {
      LANEMATH_UNROLL
      for (size_t j = 0; j < width; ++j) {
        c[r * spacing * p.c.stride + j] = sum_lanes(sums[j][r]);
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
  for (size_t row = 0; row < row_spacing(p); ++row) {
    multiply_row_band(p, row, 0);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
