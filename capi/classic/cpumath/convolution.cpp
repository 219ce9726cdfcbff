#include "kernels/classic/image/convolution.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/clear.h"
#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

void MatMulDU(bool add, const int* kernel_at, const int* base, const int* run_at, const int* runs,
              const float* w, const float* src, float* dst, int rows) {
  kernels<ConvolutionKernels>.forward(add, {base, run_at, runs, kernel_at, exact(rows)}, w, src,
                                      dst);
}

void MatMulDX(bool add, const int* kernel_at, const int* base, const int* run_at, const int* runs,
              const float* w, const float* src, float* dst, int rows) {
  MatMulDU(add, kernel_at, base, run_at, runs, w, src, dst, rows);
}

void MatMulCU(bool add, const int* kernel_at, const int* base, const int* runs, const float* w,
              const float* src, float* dst, int rows) {
  MatMulDU(add, kernel_at, base, nullptr, runs, w, src, dst, rows);
}

void MatMulCX(bool add, const int* kernel_at, const int* base, const int* runs, const float* w,
              const float* src, float* dst, int rows) {
  MatMulDU(add, kernel_at, base, nullptr, runs, w, src, dst, rows);
}

void MatMulTranDU(bool add, const int* kernel_at, const int* base, const int* run_at,
                  const int* runs, const float* w, const float* src, float* dst, int dst_len,
                  int rows) {
  clear_unless(add, dst, dst_len);
  kernels<ConvolutionKernels>.add_transposed({base, run_at, runs, kernel_at, exact(rows)}, w, src,
                                             dst);
}

void MatMulTranDX(bool add, const int* kernel_at, const int* base, const int* run_at,
                  const int* runs, const float* w, const float* src, float* dst, int dst_len,
                  int rows) {
  MatMulTranDU(add, kernel_at, base, run_at, runs, w, src, dst, dst_len, rows);
}

void MatMulTranCU(bool add, const int* kernel_at, const int* base, const int* runs, const float* w,
                  const float* src, float* dst, int dst_len, int rows) {
  MatMulTranDU(add, kernel_at, base, nullptr, runs, w, src, dst, dst_len, rows);
}

void MatMulTranCX(bool add, const int* kernel_at, const int* base, const int* runs, const float* w,
                  const float* src, float* dst, int dst_len, int rows) {
  MatMulTranDU(add, kernel_at, base, nullptr, runs, w, src, dst, dst_len, rows);
}

void AddXYTranDU(float a, const float* x, const float* y, const int* kernel_at, const int* base,
                 const int* run_at, const int* runs, float* w, int rows) {
  kernels<ConvolutionKernels>.update({base, run_at, runs, kernel_at, exact(rows)}, a, x, y, w);
}

void AddXYTranDX(float a, const float* x, const float* y, const int* kernel_at, const int* base,
                 const int* run_at, const int* runs, float* w, int rows) {
  AddXYTranDU(a, x, y, kernel_at, base, run_at, runs, w, rows);
}

void AddXYTranCU(float a, const float* x, const float* y, const int* kernel_at, const int* base,
                 const int* runs, float* w, int rows) {
  AddXYTranDU(a, x, y, kernel_at, base, nullptr, runs, w, rows);
}

void AddXYTranCX(float a, const float* x, const float* y, const int* kernel_at, const int* base,
                 const int* runs, float* w, int rows) {
  AddXYTranDU(a, x, y, kernel_at, base, nullptr, runs, w, rows);
}
