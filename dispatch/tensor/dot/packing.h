// Bridges the caller's layout and the ones that the micro-kernels take.
#pragma once

#include <cstddef>

#include "dispatch/tensor/dot/matrix_product.h"

namespace lanemath {

// Rows and strips are packed an odd number of vectors apart, so that they fall in different sets
// of the cache.
inline std::size_t odd_pitch(std::size_t vectors, std::size_t lanes) {
  return (vectors | 1) * lanes;
}

template <class T>
Matrix<const T> pack_rows(const Matrix<const T>& matrix, std::size_t rows, std::size_t columns,
                          T* to) {
  const std::size_t lanes = lanes_of<T>();
  const std::size_t pitch = odd_pitch(vectors_for<T>(columns), lanes);
  tensor_kernels<T>().pack(rows, columns, matrix, to, lanes, pitch);
  return {to, static_cast<int64_t>(pitch), 1};
}

template <class T>
Strips<T> pack_strips(const Matrix<const T>& matrix, std::size_t rows, std::size_t columns, T* to) {
  const std::size_t lanes = lanes_of<T>();
  const std::size_t pitch = odd_pitch(rows, lanes);
  tensor_kernels<T>().pack(rows, columns, matrix, to, pitch, lanes);
  return {to, pitch, lanes};
}

// For a product whose b is row-major and not packed, so that its last strip may not be read whole.
// It uses `p` up.
template <class T>
void multiply_unpacked(Product<T>& p) {
  if (p.columns <= lanes_of<T>()) {
    kernels<GemmKernels<T>>.multiply_narrow(p);
    return;
  }
  const std::size_t leftover = leftover_of<T>(p.columns);
  p.columns -= leftover;
  kernels<GemmKernels<T>>.multiply(p);
  if (leftover > 0) {
    p.b.data += p.columns;
    p.c.data += p.columns;
    p.addend.data += p.addend.data == nullptr ? 0 : p.columns;
    p.columns = leftover;
    kernels<GemmKernels<T>>.multiply_narrow(p);
  }
}

// Writes the dense, row-major `results` of a product to its c.
template <class T, class Result>
void scatter(const Result* results, const MatrixProduct<T>& p) {
  const auto put = [&](std::size_t i, std::size_t j) {
    *from_corner(p.c, i, j).data = static_cast<T>(results[i * p.columns + j]);
  };
  const bool along_rows = p.rows < 8 || lies_along_rows(p.c);
  for (std::size_t outer = 0; outer < (along_rows ? p.rows : p.columns); ++outer) {
    for (std::size_t inner = 0; inner < (along_rows ? p.columns : p.rows); ++inner) {
      along_rows ? put(outer, inner) : put(inner, outer);
    }
  }
}

}  // namespace lanemath
