// a = beta * a + alpha * x * transpose(y), for a contiguous matrix.
//
// Ending each row with a partial vector would be slow: a load that overlaps a recent masked store
// waits for it, and the next row starts with one. So the matrix is updated as one long array of
// aligned vectors, some of which lie across the seam between two rows.
#pragma once

#include "kernels/fold.h"
#include "kernels/simd/quads.h"

namespace lanemath::LANEMATH_LEVEL {

inline void add_narrow_outer(float* a, size_t rows, size_t columns, const float* x, const float* y,
                             float alpha, float beta) {
  for (size_t r = 0; r < rows; ++r, a += columns) {
    const float factor = alpha * x[r];
    for (size_t c = 0; c < columns; c += 4) {
      store(factor * load<float, 4>(y + c) + beta * load<float, 4>(a + c), a + c);
    }
  }
}

inline void add_outer(float* a, size_t rows, size_t columns, const float* x, const float* y,
                      float alpha, float beta) {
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
    for (; c + kWidth <= columns; c += kWidth) {
      update(Whole<float>{c}, a, factor, load(y + c));
    }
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
