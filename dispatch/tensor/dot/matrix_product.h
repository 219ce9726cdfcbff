// A product of matrices whose strides may be anything.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/sizes.h"
#include "kernels/gemm/gemm.h"
#include "kernels/gemm/tensor.h"

namespace lanemath {

template <class T>
const TensorKernelsOf<T>& tensor_kernels() {
  return kernels<TensorKernels>;
}

template <class T>
std::size_t lanes_of() {
  return kernels<GemmKernels<T>>.lanes;
}

// The lanes are a power of two, which spares small products a division in these two.
template <class T>
std::size_t vectors_for(std::size_t n) {
  return (n + lanes_of<T>() - 1) >> std::countr_zero(lanes_of<T>());
}

template <class T>
std::size_t leftover_of(std::size_t n) {
  return n & (lanes_of<T>() - 1);
}

template <class T>
Matrix<T> transposed(const Matrix<T>& matrix) {
  return {matrix.data, matrix.column_stride, matrix.row_stride};
}

// The part that has element (row, column) as its corner.
template <class T>
Matrix<T> from_corner(Matrix<T> matrix, std::size_t row, std::size_t column) {
  matrix.data += static_cast<int64_t>(row) * matrix.row_stride +
                 static_cast<int64_t>(column) * matrix.column_stride;
  return matrix;
}

// Whether the micro-kernels can take it as it lies.
template <class T>
bool is_row_major(const Matrix<T>& matrix) {
  return matrix.column_stride == 1 && matrix.row_stride >= 0;
}

// Whether the elements of a row are closer together than those of a column.
template <class T>
bool lies_along_rows(const Matrix<T>& matrix) {
  return std::abs(matrix.column_stride) < std::abs(matrix.row_stride);
}

template <class T>
Rows<T> as_rows(const Matrix<T>& row_major) {
  return {row_major.data, static_cast<std::size_t>(row_major.row_stride)};
}

template <class T>
Strips<T> as_strips(const Matrix<const T>& row_major) {
  return {row_major.data, lanes_of<T>(), as_rows(row_major).stride};
}

template <class T>
bool runs_forwards(const Matrix<T>& matrix) {
  return matrix.row_stride >= 0 && matrix.column_stride >= 0;
}

template <class T>
Grid<T> as_grid(const Matrix<T>& forwards) {
  return {forwards.data, as_rows(forwards).stride, as_rows(transposed(forwards)).stride};
}

// c = a * b. No size is 0, and the stride along a size of 1 is given as 1.
template <class T>
struct MatrixProduct {
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  Matrix<const T> a;
  Matrix<const T> b;
  Matrix<T> c;

  // The same work, written as c' = b' * a'.
  [[nodiscard]] MatrixProduct mirrored() const {
    return {columns, rows, depth, transposed(b), transposed(a), transposed(c)};
  }

  // The product that gives a block of c.
  [[nodiscard]] MatrixProduct block(Range of_rows, Range of_columns) const {
    return {of_rows.size(),
            of_columns.size(),
            depth,
            from_corner(a, of_rows.begin, 0),
            from_corner(b, 0, of_columns.begin),
            from_corner(c, of_rows.begin, of_columns.begin)};
  }

  // The product of only some terms of each sum.
  [[nodiscard]] MatrixProduct terms(Range of_depth) const {
    return {rows,
            columns,
            of_depth.size(),
            from_corner(a, 0, of_depth.begin),
            from_corner(b, of_depth.begin, 0),
            c};
  }
};

}  // namespace lanemath
