#include "dispatch/tensor/blas.h"

#include <lanemath/blas.h>

#include "capi/arguments.h"
#include "capi/guard.h"
#include "dispatch/runtime/memory.h"

using namespace lanemath;

namespace {

// A vector argument whose size and address have been checked.
template <class T>
struct Vector {
  blas::Strided<T> elements;
  T* lowest;
  size_t spacing;  // bytes from one element to the next
  size_t span;     // bytes from the lowest element to the end of the highest
};

template <class T>
Vector<T> vector_of(T* x, size_t n, int64_t inc, const char* name) {
  require_array(x, n, name);
  if constexpr (!std::is_const_v<T>) {
    require(inc != 0, "inc", name, " is 0; an output needs another stride");
  }
  if (n <= 1) {
    return {{x, 1}, x, sizeof(T), n * sizeof(T)};
  }
  const uint64_t distance = inc < 0 ? -static_cast<uint64_t>(inc) : static_cast<uint64_t>(inc);
  const size_t span = checked_product(name, n - 1, distance, sizeof(T)) + sizeof(T);
  return {blas::strided(x, n, inc), x, static_cast<size_t>(distance) * sizeof(T), span};
}

// Whether the vectors have the same spacing, and each one's elements fall in the other's gaps.
template <class T>
bool interleave(const Vector<const T>& x, const Vector<T>& y) {
  const auto phase = [&](const T* p) { return reinterpret_cast<std::uintptr_t>(p) % y.spacing; };
  return x.spacing == y.spacing && phase(x.lowest) != phase(y.lowest);
}

template <class T>
bool apart(const Vector<const T>& x, const Vector<T>& y) {
  return !overlap(x.lowest, x.span, y.lowest, y.span) || interleave(x, y);
}

template <class T>
void require_same_or_apart(const Vector<const T>& x, const Vector<T>& y) {
  const bool same = x.lowest == y.lowest && x.elements.step == y.elements.step;
  require(same || apart(x, y), "y overlaps x without being the same vector");
}

template <class T>
void copy(int64_t n, const T* x, int64_t incx, T* y, int64_t incy) {
  const size_t count = count_of(n, "n");
  const auto from = vector_of(x, count, incx, "x");
  const auto to = vector_of(y, count, incy, "y");
  require_same_or_apart(from, to);
  blas::copy(count, from.elements, to.elements);
}

template <class T>
void axpy(int64_t n, T alpha, const T* x, int64_t incx, T* y, int64_t incy) {
  const size_t count = count_of(n, "n");
  const auto from = vector_of(x, count, incx, "x");
  const auto to = vector_of(y, count, incy, "y");
  require_same_or_apart(from, to);
  blas::axpy(count, alpha, from.elements, to.elements);
}

template <class T>
void scal(int64_t n, T alpha, T* x, int64_t incx) {
  const size_t count = count_of(n, "n");
  blas::scal(count, alpha, vector_of(x, count, incx, "x").elements);
}

template <auto sum_products, class T, class Sum>
void dot(int64_t n, const T* x, int64_t incx, const T* y, int64_t incy, Sum* result) {
  const size_t count = count_of(n, "n");
  const auto first = vector_of(x, count, incx, "x");
  const auto second = vector_of(y, count, incy, "y");
  require_array(result, 1, "result");
  *result = sum_products(count, first.elements, second.elements);
}

template <class T>
void gemv(int32_t transpose, int64_t m, int64_t n, T alpha, const T* a, int64_t lda, const T* x,
          int64_t incx, T beta, T* y, int64_t incy) {
  require(transpose == 0 || transpose == 1, "transpose is ", transpose, "; expected 0 or 1");
  const size_t rows = count_of(m, "m");
  const size_t columns = count_of(n, "n");
  const size_t stride = count_of(lda, "lda", n);
  const size_t a_span = rows == 0 || columns == 0
                            ? 0
                            : checked_product("a", rows - 1, stride, sizeof(T)) +
                                  checked_product("a", columns, sizeof(T));
  require_array(a, a_span, "a");
  const bool transposed = transpose == 1;
  const auto in = vector_of(x, transposed ? rows : columns, incx, "x");
  const auto out = vector_of(y, transposed ? columns : rows, incy, "y");
  require(apart(in, out), "y overlaps x");
  require(!overlap(a, a_span, y, out.span), "y overlaps a");
  blas::gemv<T>(transposed, rows, columns, alpha, {a, stride}, in.elements, beta, out.elements);
}

}  // namespace

lanemath_status lanemath_scopy(int64_t n, const float* x, int64_t incx, float* y, int64_t incy) {
  return guarded(__func__, [&] { copy(n, x, incx, y, incy); });
}

lanemath_status lanemath_dcopy(int64_t n, const double* x, int64_t incx, double* y, int64_t incy) {
  return guarded(__func__, [&] { copy(n, x, incx, y, incy); });
}

lanemath_status lanemath_saxpy(int64_t n, float alpha, const float* x, int64_t incx, float* y,
                               int64_t incy) {
  return guarded(__func__, [&] { axpy(n, alpha, x, incx, y, incy); });
}

lanemath_status lanemath_daxpy(int64_t n, double alpha, const double* x, int64_t incx, double* y,
                               int64_t incy) {
  return guarded(__func__, [&] { axpy(n, alpha, x, incx, y, incy); });
}

lanemath_status lanemath_sscal(int64_t n, float alpha, float* x, int64_t incx) {
  return guarded(__func__, [&] { scal(n, alpha, x, incx); });
}

lanemath_status lanemath_dscal(int64_t n, double alpha, double* x, int64_t incx) {
  return guarded(__func__, [&] { scal(n, alpha, x, incx); });
}

lanemath_status lanemath_sdot(int64_t n, const float* x, int64_t incx, const float* y, int64_t incy,
                              float* result) {
  return guarded(__func__, [&] { dot<blas::dot<float>>(n, x, incx, y, incy, result); });
}

lanemath_status lanemath_ddot(int64_t n, const double* x, int64_t incx, const double* y,
                              int64_t incy, double* result) {
  return guarded(__func__, [&] { dot<blas::dot<double>>(n, x, incx, y, incy, result); });
}

lanemath_status lanemath_dsdot(int64_t n, const float* x, int64_t incx, const float* y,
                               int64_t incy, double* result) {
  return guarded(__func__, [&] { dot<blas::dot_in_double<float>>(n, x, incx, y, incy, result); });
}

lanemath_status lanemath_sgemv(int32_t transpose, int64_t m, int64_t n, float alpha, const float* a,
                               int64_t lda, const float* x, int64_t incx, float beta, float* y,
                               int64_t incy) {
  return guarded(__func__, [&] { gemv(transpose, m, n, alpha, a, lda, x, incx, beta, y, incy); });
}

lanemath_status lanemath_dgemv(int32_t transpose, int64_t m, int64_t n, double alpha,
                               const double* a, int64_t lda, const double* x, int64_t incx,
                               double beta, double* y, int64_t incy) {
  return guarded(__func__, [&] { gemv(transpose, m, n, alpha, a, lda, x, incx, beta, y, incy); });
}
