#include "kernels/classic/sparse.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

void AddSU(const float* vals, const int* idx, float* dst, int n) {
  kernels<SparseKernels>.add_scaled(1, vals, idx, dst, exact(n));
}

void AddScaleSU(float a, const float* vals, const int* idx, float* dst, int n) {
  kernels<SparseKernels>.add_scaled(a, vals, idx, dst, exact(n));
}

float DotSU(const float* dense, const float* vals, const int* idx, int n) {
  return kernels<SparseKernels>.dot(dense, vals, idx, exact(n));
}

void MulElementWiseSU(const float* x, const float* y, const int* idx, float* dst, int n) {
  kernels<SparseKernels>.multiply(x, y, idx, dst, exact(n));
}

void ZeroItemsU(float* dst, int /*dst_len*/, const int* idx, int n) {
  kernels<SparseKernels>.zero(dst, idx, exact(n));
}

void ZeroMatrixItemsCore(float* dst, int /*dst_len*/, int cols, int stride, const int* idx, int n) {
  if (cols > 0) {
    kernels<SparseKernels>.zero_in_matrix(dst, cols, stride, idx, exact(n));
  }
}
