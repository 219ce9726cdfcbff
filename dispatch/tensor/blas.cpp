// Contiguous vectors go to the kernels. Strided ones take a load or a store for each element
// whatever the instruction set, so plain loops serve them.
#include "dispatch/tensor/blas.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "dispatch/runtime/resolver.h"
#include "dispatch/runtime/sizes.h"
#include "kernels/arrays/elementwise.h"
#include "kernels/arrays/reduce.h"
#include "kernels/dense/dense.h"

namespace lanemath::blas {
namespace {

template <class T>
double strided_dot(size_t n, Strided<const T> x, Strided<const T> y) {
  std::array<double, 4> sums{};
  size_t i = 0;
  for (; i + sums.size() <= n; i += sums.size()) {
    for (size_t k = 0; k < sums.size(); ++k) {
      sums[k] += static_cast<double>(x[i + k]) * y[i + k];
    }
  }
  for (; i < n; ++i) {
    sums[0] += static_cast<double>(x[i]) * y[i];
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Goes through contiguous pieces of x and y on the stack. The matrix is what takes the time.
template <class T>
[[gnu::noinline]] void strided_gemv(bool transpose, size_t x_size, size_t y_size, T alpha,
                                    Rows<const T> a, Strided<const T> x, T beta, Strided<T> y) {
  constexpr size_t kPiece = 512;
  std::array<T, kPiece> x_piece;
  std::array<T, kPiece> y_piece;
  std::array<double, kPiece> totals;
  const auto& products = kernels<MatrixVectorKernels<T>>;

  for (const Range out : Blocks({0, y_size}, kPiece)) {
    std::fill_n(totals.begin(), out.size(), 0.0);
    for (const Range in : Blocks({0, x_size}, kPiece)) {
      copy<T>(in.size(), {&x[in.begin], x.step}, {x_piece.data(), 1});
      const auto [rows, columns] = transpose ? std::pair(in, out) : std::pair(out, in);
      (transpose ? products.multiply_transposed : products.multiply)(
          {a.data + rows.begin * a.stride + columns.begin, a.stride}, rows.size(), columns.size(),
          x_piece.data(), y_piece.data(), 1, 0);
      for (size_t i = 0; i < out.size(); ++i) {
        totals[i] += y_piece[i];
      }
    }
    for (size_t i = 0; i < out.size(); ++i) {
      T& element = y[out.begin + i];
      element = static_cast<T>(alpha * totals[i]) + (beta == 0 ? 0 : beta * element);
    }
  }
}

}  // namespace

template <class T>
void copy(size_t n, Strided<const T> x, Strided<T> y) {
  if (x.step == 1 && y.step == 1) {
    if (n != 0) {
      std::memmove(y.first, x.first, n * sizeof(T));
    }
    return;
  }
  for (size_t i = 0; i < n; ++i) {
    y[i] = x[i];
  }
}

template <class T>
void axpy(size_t n, T alpha, Strided<const T> x, Strided<T> y) {
  if (alpha == 0) {
    return;
  }
  if (x.step == 1 && y.step == 1) {
    kernels<ScaleKernels<T>>.add_scaled(alpha, x.first, y.first, y.first, n);
    return;
  }
  for (size_t i = 0; i < n; ++i) {
    y[i] += alpha * x[i];
  }
}

template <class T>
void scal(size_t n, T alpha, Strided<T> x) {
  if (x.step == 1) {
    kernels<ScaleKernels<T>>.scale(alpha, x.first, x.first, n);
    return;
  }
  for (size_t i = 0; i < n; ++i) {
    x[i] *= alpha;
  }
}

template <class T>
T dot(size_t n, Strided<const T> x, Strided<const T> y) {
  return x.step == 1 && y.step == 1 ? kernels<DotKernels<T>>.dot(x.first, y.first, n)
                                    : static_cast<T>(strided_dot(n, x, y));
}

template <class T>
double dot_in_double(size_t n, Strided<const T> x, Strided<const T> y) {
  if constexpr (std::is_same_v<T, double>) {
    return dot(n, x, y);
  } else {
    return x.step == 1 && y.step == 1 ? kernels<ReduceKernels>.dot_in_double(x.first, y.first, n)
                                      : strided_dot(n, x, y);
  }
}

template <class T>
void gemv(bool transpose, size_t rows, size_t columns, T alpha, Rows<const T> a, Strided<const T> x,
          T beta, Strided<T> y) {
  const auto [x_size, y_size] = transpose ? std::pair(rows, columns) : std::pair(columns, rows);
  if (alpha == 0 || x_size == 0 || y_size == 0) {
    for (size_t i = 0; i < y_size; ++i) {
      y[i] = beta == 0 ? 0 : beta * y[i];
    }
  } else if (x.step == 1 && y.step == 1) {
    const auto& products = kernels<MatrixVectorKernels<T>>;
    (transpose ? products.multiply_transposed : products.multiply)(a, rows, columns, x.first,
                                                                   y.first, alpha, beta);
  } else {
    strided_gemv(transpose, x_size, y_size, alpha, a, x, beta, y);
  }
}

template void copy(size_t, Strided<const float>, Strided<float>);
template void copy(size_t, Strided<const double>, Strided<double>);
template void axpy(size_t, float, Strided<const float>, Strided<float>);
template void axpy(size_t, double, Strided<const double>, Strided<double>);
template void scal(size_t, float, Strided<float>);
template void scal(size_t, double, Strided<double>);
template float dot(size_t, Strided<const float>, Strided<const float>);
template double dot(size_t, Strided<const double>, Strided<const double>);
template double dot_in_double(size_t, Strided<const float>, Strided<const float>);
template double dot_in_double(size_t, Strided<const double>, Strided<const double>);
template void gemv(bool, size_t, size_t, float, Rows<const float>, Strided<const float>, float,
                   Strided<float>);
template void gemv(bool, size_t, size_t, double, Rows<const double>, Strided<const double>, double,
                   Strided<double>);

}  // namespace lanemath::blas
