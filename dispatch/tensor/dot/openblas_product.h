// Which products go to OpenBLAS, and how they are put to it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <type_traits>

#include "dispatch/tensor/dot/matrix_product.h"
#include "dispatch/tensor/dot/openblas.h"

namespace lanemath {

// Below this in any size, our own GEMM measures as fast or faster. Its lead lasts longer in double.
template <class T>
inline constexpr std::size_t kLeastSideForOpenBlas = sizeof(T) == sizeof(float) ? 1024 : 2048;

// OpenBLAS adds the blocks of a sum one after another, which loses accuracy past this.
inline constexpr std::size_t kMostDepthForOpenBlas = 65536;

inline constexpr std::size_t kMostForBlasInt = std::numeric_limits<int>::max();

template <class T>
bool has_blas_rows(const Matrix<T>& matrix, std::size_t columns) {
  const std::size_t stride = as_rows(matrix).stride;
  return is_row_major(matrix) && stride >= columns && stride <= kMostForBlasInt;
}

// Loads OpenBLAS if all else suits it.
template <class T>
bool suits_openblas(const MatrixProduct<T>& p) {
  return std::is_floating_point_v<T> &&
         std::min({p.rows, p.columns, p.depth}) >= kLeastSideForOpenBlas<T> &&
         p.depth <= kMostDepthForOpenBlas && p.rows <= kMostForBlasInt &&
         (has_blas_rows(p.a, p.depth) || has_blas_rows(transposed(p.a), p.rows)) &&
         (has_blas_rows(p.b, p.columns) || has_blas_rows(transposed(p.b), p.depth)) &&
         has_blas_rows(p.c, p.columns) && usable_openblas() != nullptr;
}

template <class T>
BlasOperand<T> as_blas_operand(const Matrix<const T>& matrix) {
  const bool is_transposed = matrix.column_stride != 1;
  return {matrix.data, static_cast<int>(is_transposed ? matrix.column_stride : matrix.row_stride),
          is_transposed};
}

// For a product that suits it, or a block of one.
template <class T>
void multiply_in_openblas(const MatrixProduct<T>& p) {
  if constexpr (std::is_floating_point_v<T>) {
    openblas_multiply(BlasProduct<T>{.rows = static_cast<int>(p.rows),
                                     .columns = static_cast<int>(p.columns),
                                     .depth = static_cast<int>(p.depth),
                                     .a = as_blas_operand(p.a),
                                     .b = as_blas_operand(p.b),
                                     .c = p.c.data,
                                     .c_stride = static_cast<int>(p.c.row_stride)});
  }
}

}  // namespace lanemath
