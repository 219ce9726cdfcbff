// a = beta * a + alpha * x * transpose(y), for a contiguous matrix.
//
// Ending each row with a partial vector would be slow: a load that overlaps a recent masked store
// waits for it, and the next row starts with one. So the matrix is updated as one long array of
// aligned vectors, some of which lie across the seam between two rows.
#pragma once

#include "kernels/loops/fold.h"
#include "kernels/loops/streams.h"

namespace lanemath::LANEMATH_LEVEL {

// For rows shorter than a vector.
inline void add_narrow_outer(float* a, size_t rows, size_t columns, const float* x, const float* y,
                             float alpha, float beta) {
  for (size_t r = 0; r < rows && columns != 0; ++r, a += columns) {
    const float factor = alpha * x[r];
    for (size_t c = 0; c < columns; c += 4) {
      store(factor * load<float, 4>(y + c) + beta * load<float, 4>(a + c), a + c);
    }
  }
}

// Calls body(c) for each whole vector of a row from column c on, and returns the column after them.
template <class Body>
LANEMATH_INLINE size_t for_each_whole_vector(const float* row, size_t c, size_t columns,
                                             Body body) {
  constexpr size_t kUnroll = 4;
  constexpr size_t kStep = kUnroll * kLanes<float>;
  constexpr size_t kLine = 64 / sizeof(float);
  for (; c + kStep <= columns; c += kStep) {
    LANEMATH_UNROLL
    for (size_t k = 0; k < kStep; k += kLanes<float>) {
      if (k % kLine == 0) {
        prefetch_ahead(row + c + k);
      }
      body(c + k);
    }
  }
  for (size_t k = 1; k < kUnroll && c + kLanes<float> <= columns; ++k, c += kLanes<float>) {
    body(c);
  }
  return c;
}

[[gnu::flatten]] inline void add_outer(float* a, size_t rows, size_t columns, const float* x,
                                       const float* y, float alpha, float beta) {
  constexpr size_t kWidth = kLanes<float>;
  if (rows == 0 || columns < kWidth) {
    add_narrow_outer(a, rows, columns, x, y, alpha, beta);
    return;
  }
  float seam[2 * kWidth];  // the end of y, and then its start
  store(load(y + columns - kWidth), seam);
  store(load(y), seam + kWidth);

  const auto update = [=](auto at, float* row, Floats factors, Floats values) {
    at.store(mul_add(factors, values, beta * at.load(row)), row);
  };
  Floats factor = broadcast(alpha * x[0]);
  size_t c = count_before_boundary(a);
  if (c != 0) {
    update(Part<float>{0, c}, a, factor, load(y));
  }
  for (size_t r = 1;; ++r, a += columns) {
    c = for_each_whole_vector(a, c, columns,
                              [=](size_t i) { update(Whole<float>{i}, a, factor, load(y + i)); });
    const size_t left = columns - c;
    if (r == rows) {
      if (left != 0) {
        update(Part<float>{c, left}, a, factor, load(seam + kWidth - left));
      }
      return;
    }
    const Floats next = broadcast(alpha * x[r]);
    if (left != 0) {
      update(Whole<float>{c}, a, splice(factor, next, left), load(seam + kWidth - left));
    }
    c = -left % kWidth;
    factor = next;
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
