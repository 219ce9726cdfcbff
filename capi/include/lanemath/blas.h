/* Vector and matrix-vector steps from BLAS, in float (s) and double (d). All run on the caller's
 * thread.
 *
 * A vector of n elements with the stride inc has element i at x[i * inc]. If inc is negative it
 * runs backwards, with element i at x[(n - 1 - i) * -inc], so the pointer is always the lowest
 * address. An input may have the stride 0, which repeats x[0]; an output may not.
 *
 * The output of copy or axpy may be the very same vector as the input. Otherwise an output shares
 * no element with an input. Vectors whose strides have the same size may interleave, as two
 * columns of a matrix do; for all others the spans from first to last element must be apart. */
#ifndef LANEMATH_BLAS_H
#define LANEMATH_BLAS_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* y = x */
lanemath_status lanemath_scopy(int64_t n, const float* x, int64_t incx, float* y, int64_t incy);
lanemath_status lanemath_dcopy(int64_t n, const double* x, int64_t incx, double* y, int64_t incy);

/* y += alpha * x. With alpha = 0, x is not read. */
lanemath_status lanemath_saxpy(int64_t n, float alpha, const float* x, int64_t incx, float* y,
                               int64_t incy);
lanemath_status lanemath_daxpy(int64_t n, double alpha, const double* x, int64_t incx, double* y,
                               int64_t incy);

/* x *= alpha. NaN stays NaN, even with alpha = 0. */
lanemath_status lanemath_sscal(int64_t n, float alpha, float* x, int64_t incx);
lanemath_status lanemath_dscal(int64_t n, double alpha, double* x, int64_t incx);

/* *result = the sum of x[i] * y[i]. dsdot multiplies and sums its floats in double. */
lanemath_status lanemath_sdot(int64_t n, const float* x, int64_t incx, const float* y, int64_t incy,
                              float* result);
lanemath_status lanemath_ddot(int64_t n, const double* x, int64_t incx, const double* y,
                              int64_t incy, double* result);
lanemath_status lanemath_dsdot(int64_t n, const float* x, int64_t incx, const float* y,
                               int64_t incy, double* result);

/* y = alpha * A * x + beta * y if transpose is 0, and the same with A's transpose if it is 1.
 * A is row-major: m rows of n elements, which start lda >= n elements apart. With beta = 0, y is
 * not read; with alpha = 0, A and x are not. An empty x gives y = beta * y. */
lanemath_status lanemath_sgemv(int32_t transpose, int64_t m, int64_t n, float alpha, const float* a,
                               int64_t lda, const float* x, int64_t incx, float beta, float* y,
                               int64_t incy);
lanemath_status lanemath_dgemv(int32_t transpose, int64_t m, int64_t n, double alpha,
                               const double* a, int64_t lda, const double* x, int64_t incx,
                               double beta, double* y, int64_t incy);

#ifdef __cplusplus
}
#endif

#endif
