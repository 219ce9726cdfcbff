// Products whose b is one column of floats or doubles. The matrix-vector kernels take them.
#pragma once

#include <array>
#include <type_traits>

#include "dispatch/runtime/memory.h"
#include "dispatch/tensor/blas.h"
#include "dispatch/tensor/dot/matrix_product.h"

namespace lanemath {

template <class T>
bool is_vector_product(const MatrixProduct<T>& p) {
  return std::is_floating_point_v<T> && p.columns == 1 &&
         (p.rows == 1 || is_row_major(p.a) || is_row_major(transposed(p.a)));
}

// The dot of two vectors that are not both contiguous, through dense pieces on the stack.
template <class T>
[[gnu::noinline]] T dot_in_pieces(std::size_t n, blas::Strided<const T> x,
                                  blas::Strided<const T> y) {
  constexpr std::size_t kPiece = 256;
  alignas(kCacheLine) std::array<std::array<T, kPiece>, 2> room;
  double total = 0;
  for (const Range piece : Blocks({0, n}, kPiece)) {
    const auto dense = [&](blas::Strided<const T> vector, T* to) -> blas::Strided<const T> {
      if (vector.step == 1) {
        return {&vector[piece.begin], 1};
      }
      tensor_kernels<T>().scale(piece.size(), 1, &vector[piece.begin], vector.step, to, 1);
      return {to, 1};
    };
    total += blas::dot<T>(piece.size(), dense(x, room[0].data()), dense(y, room[1].data()));
  }
  return static_cast<T>(total);
}

template <class T>
void multiply_vector(const MatrixProduct<T>& p) {
  if constexpr (std::is_floating_point_v<T>) {
    const blas::Strided<const T> x{p.b.data, p.b.row_stride};
    const blas::Strided<T> y{p.c.data, p.c.row_stride};
    if (p.rows == 1) {
      constexpr std::size_t kWorthCopying = 64;
      const blas::Strided<const T> row{p.a.data, p.a.column_stride};
      const bool copies = p.depth >= kWorthCopying && (row.step != 1 || x.step != 1);
      y[0] = copies ? dot_in_pieces(p.depth, row, x) : blas::dot<T>(p.depth, row, x);
    } else if (is_row_major(p.a) && (p.depth > 1 || p.a.row_stride != 1)) {
      blas::gemv<T>(false, p.rows, p.depth, 1, as_rows(p.a), x, 0, y);
    } else {
      blas::gemv<T>(true, p.depth, p.rows, 1, as_rows(transposed(p.a)), x, 0, y);
    }
  }
}

}  // namespace lanemath
