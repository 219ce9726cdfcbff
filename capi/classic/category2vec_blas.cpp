// The routines that the blas_* pointers start with, and the constants that are passed to them.
#include <lanemath/vecopt.h>

#include <string_view>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/tensor/blas.h"

using namespace lanemath;

namespace {

template <class T>
blas::Strided<T> vector_of(T* x, const int* n, const int* inc) {
  return blas::strided(x, exact(*n), *inc);
}

template <class T>
void copy(const int* n, const T* x, const int* incx, T* y, const int* incy) {
  blas::copy(exact(*n), vector_of(x, n, incx), vector_of(y, n, incy));
}

template <class T>
void axpy(const int* n, const T* alpha, const T* x, const int* incx, T* y, const int* incy) {
  blas::axpy(exact(*n), *alpha, vector_of(x, n, incx), vector_of(y, n, incy));
}

template <class T>
T dot(const int* n, const T* x, const int* incx, const T* y, const int* incy) {
  return blas::dot(exact(*n), vector_of(x, n, incx), vector_of(y, n, incy));
}

template <class T>
double ddot(const int* n, const T* x, const int* incx, const T* y, const int* incy) {
  return blas::dot_in_double(exact(*n), vector_of(x, n, incx), vector_of(y, n, incy));
}

template <class T>
void scal(const int* n, const T* alpha, T* x, const int* incx) {
  if (*incx > 0) {
    blas::scal(exact(*n), *alpha, vector_of(x, n, incx));
  }
}

// Does nothing where the reference BLAS would return at once or report an error.
template <class T>
void gemv(const char* trans, const int* m, const int* n, const T* alpha, const T* a, const int* lda,
          const T* x, const int* incx, const T* beta, T* y, const int* incy) {
  const bool plain = *trans == 'N' || *trans == 'n';
  const bool transposed = std::string_view("TtCc").find(*trans) != std::string_view::npos;
  if ((!plain && !transposed) || *m <= 0 || *n <= 0 || *lda < *m || *incx == 0 || *incy == 0) {
    return;
  }
  // The columns of Fortran's matrix are the rows of ours.
  blas::gemv<T>(plain, exact(*n), exact(*m), *alpha, {a, exact(*lda)},
                vector_of(x, plain ? n : m, incx), *beta, vector_of(y, plain ? m : n, incy));
}

}  // namespace

decltype(blas_copy) blas_copy = copy<float>;
decltype(blas_axpy) blas_axpy = axpy<float>;
decltype(blas_dot) blas_dot = dot<float>;
decltype(blas_ddot) blas_ddot = ddot<float>;
decltype(blas_scal) blas_scal = scal<float>;
decltype(blas_gemv) blas_gemv = gemv<float>;

decltype(blas_copy_f64) blas_copy_f64 = copy<double>;
decltype(blas_axpy_f64) blas_axpy_f64 = axpy<double>;
decltype(blas_dot_f64) blas_dot_f64 = dot<double>;
decltype(blas_ddot_f64) blas_ddot_f64 = ddot<double>;
decltype(blas_scal_f64) blas_scal_f64 = scal<double>;
decltype(blas_gemv_f64) blas_gemv_f64 = gemv<double>;

float ONEF = 1;
float ZEROF = 0;
double ONEF_f64 = 1;
double ZEROF_f64 = 0;
int ONE = 1;
char TRANS_N = 'N';
