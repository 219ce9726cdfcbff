// The CBLAS functions that OpenBLAS and MKL share, declared for LOOKUP.
#pragma once

namespace bench {

enum CblasLayout { kRowMajor = 101, kColumnMajor = 102 };
enum CblasTranspose { kNoTranspose = 111, kTranspose = 112 };

template <class T>
using CblasGemm = void(CblasLayout, CblasTranspose a_form, CblasTranspose b_form, int m, int n,
                       int k, T alpha, const T* a, int lda, const T* b, int ldb, T beta, T* c,
                       int ldc);
CblasGemm<float> cblas_sgemm;
CblasGemm<double> cblas_dgemm;

float cblas_sdot(int n, const float* x, int incx, const float* y, int incy);
void cblas_saxpy(int n, float alpha, const float* x, int incx, float* y, int incy);
void cblas_sgemv(CblasLayout, CblasTranspose, int m, int n, float alpha, const float* a, int lda,
                 const float* x, int incx, float beta, float* y, int incy);
void cblas_sger(CblasLayout, int m, int n, float alpha, const float* x, int incx, const float* y,
                int incy, float* a, int lda);

}  // namespace bench
