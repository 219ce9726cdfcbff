// BLAS's strided vector and matrix-vector steps, for float and double. They check nothing, and
// neither allocate nor throw.
#pragma once

#include <cstddef>

#include "kernels/arguments/strided.h"

namespace lanemath::blas {

// A vector whose element i is first[i * step].
template <class T>
struct Strided {
  T* first;
  std::ptrdiff_t step;

  T& operator[](size_t i) const { return first[static_cast<std::ptrdiff_t>(i) * step]; }
};

// From BLAS's arguments, where x is the lowest address even if the vector runs backwards.
template <class T>
Strided<T> strided(T* x, size_t n, std::ptrdiff_t inc) {
  return {inc < 0 && n > 1 ? x - static_cast<std::ptrdiff_t>(n - 1) * inc : x, inc};
}

// y = x
template <class T>
void copy(size_t n, Strided<const T> x, Strided<T> y);

// y += alpha * x. With alpha = 0, x is not read.
template <class T>
void axpy(size_t n, T alpha, Strided<const T> x, Strided<T> y);

// x *= alpha
template <class T>
void scal(size_t n, T alpha, Strided<T> x);

template <class T>
T dot(size_t n, Strided<const T> x, Strided<const T> y);

template <class T>
double dot_in_double(size_t n, Strided<const T> x, Strided<const T> y);

// y = alpha * a * x + beta * y, or the same with the transpose of a, which is [rows][columns].
// With beta = 0, y is not read; with alpha = 0, a and x are not.
template <class T>
void gemv(bool transpose, size_t rows, size_t columns, T alpha, Rows<const T> a, Strided<const T> x,
          T beta, Strided<T> y);

}  // namespace lanemath::blas
