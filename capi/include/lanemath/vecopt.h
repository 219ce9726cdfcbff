/* category2vec's vector layer: optimizer steps on one row, and BLAS through pointers.
 *
 * `real` is float, or double if USE_DOUBLE is defined. Arrays may have any length, and any
 * alignment that `real` allows. A length of zero or less changes no element. Nothing here reports
 * errors, locks or starts threads. Link with -llanemath -lm. */
#ifndef LANEMATH_VECOPT_H
#define LANEMATH_VECOPT_H

#include <math.h>
#include <stdlib.h>

#include "linkage.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Steps ----
 * The _seq, _avx and _avx_nostack forms are the same function, and _f64 is the double one. Each
 * step is ADDED to vec. `grad` is only read, d is g * grad[i], and eps is 1e-8. */

/* y[i] = x[i]^2. y may be x itself. */
void lib_xsq_seq(int n, float* x, float* y);
void lib_xsq_avx(int n, float* x, float* y);
void lib_xsq_f64(int n, double* x, double* y);

/* vec[i] += alpha * grad[i] */
void lib_sgd_avx(int n, float alpha, float* grad, float* vec);
void lib_sgd_f64(int n, double alpha, double* grad, double* vec);

/* `state` is G[n], at first zeros.
 *   G += d^2;  vec += alpha * d / sqrt(eps + G) */
void lib_adagrad_seq(int n, float alpha, float g, float* grad, float* state, float* vec);
void lib_adagrad_avx(int n, float alpha, float g, float* grad, float* state, float* vec);
void lib_adagrad_avx_nostack(int n, float alpha, float g, float* grad, float* state, float* vec);
void lib_adagrad_f64(int n, double alpha, double g, double* grad, double* state, double* vec);

/* `state` is G[n], X[n], at first zeros.
 *   G = 0.995 G + 0.005 d^2;  u = d * sqrt((eps + X) / (eps + G))
 *   X = 0.995 X + 0.005 u^2;  vec += u */
void lib_adadelta_seq(int n, float g, float* grad, float* state, float* vec);
void lib_adadelta_avx(int n, float g, float* grad, float* state, float* vec);
void lib_adadelta_f64(int n, double g, double* grad, double* state, double* vec);

/* `state` is m[n], v[n], b, p1, p2: at first zeros, and then 0.9, 0.9, 0.999.
 *   m = b m + (1 - b) d;  v = 0.999 v + 0.001 d^2
 *   vec += 0.001 * (m / (1 - p1)) / sqrt(eps + v / (1 - p2))
 * and then once, unless n is negative:  b *= 0.99999999;  p1 *= 0.9;  p2 *= 0.999
 * A power that would be subnormal becomes 0. */
void lib_adam_seq(int n, float g, float* grad, float* state, float* vec);
void lib_adam_avx(int n, float g, float* grad, float* state, float* vec);
void lib_adam_f64(int n, double g, double* grad, double* state, double* vec);

/* ---- BLAS ----
 * These start out pointing at Lanemath's kernels, and a host may point them at a Fortran BLAS:
 * every argument goes by address, and blas_gemv's matrix is column-major. blas_ddot sums in double
 * and returns a double, so it takes dsdot, not sdot. */

LANEMATH_VARIABLE void (*blas_copy)(const int* n, const float* x, const int* incx, float* y,
                                    const int* incy);
LANEMATH_VARIABLE void (*blas_axpy)(const int* n, const float* alpha, const float* x,
                                    const int* incx, float* y, const int* incy);
LANEMATH_VARIABLE float (*blas_dot)(const int* n, const float* x, const int* incx, const float* y,
                                    const int* incy);
LANEMATH_VARIABLE double (*blas_ddot)(const int* n, const float* x, const int* incx, const float* y,
                                      const int* incy);
LANEMATH_VARIABLE void (*blas_scal)(const int* n, const float* alpha, float* x, const int* incx);
LANEMATH_VARIABLE void (*blas_gemv)(const char* trans, const int* m, const int* n,
                                    const float* alpha, const float* a, const int* lda,
                                    const float* x, const int* incx, const float* beta, float* y,
                                    const int* incy);

LANEMATH_VARIABLE void (*blas_copy_f64)(const int*, const double*, const int*, double*, const int*);
LANEMATH_VARIABLE void (*blas_axpy_f64)(const int*, const double*, const double*, const int*,
                                        double*, const int*);
LANEMATH_VARIABLE double (*blas_dot_f64)(const int*, const double*, const int*, const double*,
                                         const int*);
LANEMATH_VARIABLE double (*blas_ddot_f64)(const int*, const double*, const int*, const double*,
                                          const int*);
LANEMATH_VARIABLE void (*blas_scal_f64)(const int*, const double*, double*, const int*);
LANEMATH_VARIABLE void (*blas_gemv_f64)(const char*, const int*, const int*, const double*,
                                        const double*, const int*, const double*, const int*,
                                        const double*, double*, const int*);

/* 1, 0, 1 and 'N', to pass by address. */
LANEMATH_VARIABLE float ONEF, ZEROF;
LANEMATH_VARIABLE double ONEF_f64, ZEROF_f64;
LANEMATH_VARIABLE int ONE;
LANEMATH_VARIABLE char TRANS_N;

/* What lib_aligned_malloc and lib_free call. */
void* lib_aligned_array(size_t count, size_t element_size);
void lib_free_array(void* array);

/* ---- The names that programs use ---- */

#ifdef USE_DOUBLE
typedef double real;
#define lib_xsq_seq lib_xsq_f64
#define lib_xsq_avx lib_xsq_f64
#define lib_sgd_avx lib_sgd_f64
#define lib_adagrad_seq lib_adagrad_f64
#define lib_adagrad_avx lib_adagrad_f64
#define lib_adagrad_avx_nostack lib_adagrad_f64
#define lib_adadelta_seq lib_adadelta_f64
#define lib_adadelta_avx lib_adadelta_f64
#define lib_adam_seq lib_adam_f64
#define lib_adam_avx lib_adam_f64
#define blas_copy blas_copy_f64
#define blas_axpy blas_axpy_f64
#define blas_dot blas_dot_f64
#define blas_ddot blas_ddot_f64
#define blas_scal blas_scal_f64
#define blas_gemv blas_gemv_f64
#define ONEF ONEF_f64
#define ZEROF ZEROF_f64
#else
typedef float real;
#endif

/* The types of the blas_* pointers, for a host that sets them. */
#define USING_BLAS 1
typedef void (*copy_ptr)(const int*, const real*, const int*, real*, const int*);
typedef void (*axpy_ptr)(const int*, const real*, const real*, const int*, real*, const int*);
typedef real (*dot_ptr)(const int*, const real*, const int*, const real*, const int*);
typedef double (*ddot_ptr)(const int*, const real*, const int*, const real*, const int*);
typedef void (*scal_ptr)(const int*, const real*, real*, const int*);
typedef void (*gemv_ptr)(const char*, const int*, const int*, const real*, const real*, const int*,
                         const real*, const int*, const real*, real*, const int*);

#define lib_xsq lib_xsq_avx
#define lib_sgd lib_sgd_avx
#define lib_adagrad lib_adagrad_avx
#define lib_adadelta lib_adadelta_avx
#define lib_adam lib_adam_avx

/* y = x */
static inline void lib_copy(int n, const real* x, int incx, real* y, int incy) {
  blas_copy(&n, x, &incx, y, &incy);
}

/* y += alpha * x */
static inline void lib_axpy(int n, real alpha, const real* x, int incx, real* y, int incy) {
  blas_axpy(&n, &alpha, x, &incx, y, &incy);
}

static inline real lib_dot(int n, const real* x, int incx, const real* y, int incy) {
  return blas_dot(&n, x, &incx, y, &incy);
}

/* The same, summed in double. */
static inline double lib_ddot(int n, const real* x, int incx, const real* y, int incy) {
  return blas_ddot(&n, x, &incx, y, &incy);
}

/* x *= alpha */
static inline void lib_scal(int n, real alpha, real* x, int incx) {
  blas_scal(&n, &alpha, x, &incx);
}

/* y = alpha * A x + beta * y. A is row-major [m][n], with rows lda apart, which Fortran sees as its
 * transpose. If beta is 0, y is not read. */
static inline void lib_gemv(int m, int n, real alpha, const real* a, int lda, const real* x,
                            int incx, real beta, real* y, int incy) {
  blas_gemv("T", &n, &m, &alpha, a, &lda, x, &incx, &beta, y, &incy);
}

static inline real sqrt_f(real x) { return (real)sqrt((double)x); }
static inline real rsqrt_f(real x) { return (real)(1 / sqrt((double)x)); }

/* Room for n reals and 32 bytes more, aligned to at least 32; NULL if there is none. */
static inline real* lib_aligned_malloc(size_t n) {
  return (real*)lib_aligned_array(n, sizeof(real));
}
static inline void lib_free(void* array) { lib_free_array(array); }

#ifdef __cplusplus
}
#endif

#endif
