// Softmax of rows too short to fill vectors well. They are transposed into columns, and back.
#pragma once

#include "kernels/simd/transpose.h"
#include "kernels/softmax/columns.h"

namespace lanemath::LANEMATH_LEVEL::softmax {

inline constexpr size_t kLongestShortRow = 32;
// Several vectors of short rows go through the passes together, to hide each other's latency.
inline constexpr size_t kTileVectors = 4;

// Lane r of column[i * kTileVectors] becomes element i of row r, for the first kLanes<T> of `count`
// rows.
template <class T>
void rows_to_lanes(const T* x, int64_t stride, size_t n, size_t count, Vec<T>* column) {
  for_each_vector<T>(n, [=](auto at) {
    Vec<T> square[kLanes<T>];
    LANEMATH_UNROLL
    for (size_t row = 0; row < kLanes<T>; ++row) {
      square[row] = row < count ? at.load(row_of(x, row, stride)) : Vec<T>{};
    }
    transpose(square, 1, column + at.index * kTileVectors, kTileVectors);
  });
}

template <class T>
void lanes_to_rows(const Vec<T>* column, T* y, int64_t stride, size_t n, size_t count) {
  for_each_vector<T>(n, [=](auto at) {
    Vec<T> square[kLanes<T>];
    transpose(column + at.index * kTileVectors, kTileVectors, square, 1);
    LANEMATH_UNROLL
    for (size_t row = 0; row < kLanes<T>; ++row) {
      if (row < count) {
        at.store(square[row], row_of(y, row, stride));
      }
    }
  });
}

template <class Form, class T = typename Form::Element>
void short_rows(const T* x, int64_t x_stride, T* y, int64_t y_stride, size_t n, size_t count) {
  constexpr size_t kWidth = kTileVectors * kLanes<T>;
  Vec<T> tile[kLongestShortRow * kTileVectors];
  ColumnState<Form> states[kTileVectors];
  auto* elements = reinterpret_cast<T*>(tile);
  for (size_t first = 0; first < count; first += kWidth) {
    const size_t width = min(kWidth, count - first);
    for (size_t row = 0; row < width; row += kLanes<T>) {
      rows_to_lanes(row_of(x, first + row, x_stride), x_stride, n, width - row,
                    tile + row / kLanes<T>);
    }
    strip<Form>(elements, kWidth, elements, kWidth, n, width, states);
    for (size_t row = 0; row < width; row += kLanes<T>) {
      lanes_to_rows(tile + row / kLanes<T>, row_of(y, first + row, y_stride), y_stride, n,
                    width - row);
    }
  }
}

}  // namespace lanemath::LANEMATH_LEVEL::softmax
