// Products whose b is one column of floats or doubles. The matrix-vector kernels take them.
#pragma once

#include <type_traits>

#include "dispatch/tensor/blas.h"
#include "dispatch/tensor/dot/matrix_product.h"

namespace lanemath {

template <class T>
bool is_vector_product(const MatrixProduct<T>& p) {
  return std::is_floating_point_v<T> && p.columns == 1 &&
         (p.rows == 1 || is_row_major(p.a) || is_row_major(transposed(p.a)));
}

template <class T>
void multiply_vector(const MatrixProduct<T>& p) {
  if constexpr (std::is_floating_point_v<T>) {
    const blas::Strided<const T> x{p.b.data, p.b.row_stride};
    const blas::Strided<T> y{p.c.data, p.c.row_stride};
    if (p.rows == 1) {
      y[0] = blas::dot<T>(p.depth, {p.a.data, p.a.column_stride}, x);
    } else if (is_row_major(p.a) && (p.depth > 1 || p.a.row_stride != 1)) {
      blas::gemv<T>(false, p.rows, p.depth, 1, as_rows(p.a), x, 0, y);
    } else {
      blas::gemv<T>(true, p.depth, p.rows, 1, as_rows(transposed(p.a)), x, 0, y);
    }
  }
}

}  // namespace lanemath
