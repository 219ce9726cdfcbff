#include "kernels/dense/dense.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/counts.h"
#include "capi/classic/cpumath/slots.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

namespace {

constexpr float beta_for(bool add) { return add ? 1.0F : 0.0F; }

}  // namespace

void MatMulA(bool add, const float* mat, const float* src, float* dst, int rows, int cols) {
  kernels<MatrixVectorKernels<float>>.multiply({mat, exact(cols)}, padded(rows, 4), exact(cols),
                                               src, dst, 1, beta_for(add));
}

void MatMulX(bool add, const float* mat, const float* src, float* dst, int rows, int cols) {
  MatMulA(add, mat, src, dst, rows, cols);
}

void MatMul(const float* mat, const float* src, float* dst, int rows, int cols) {
  MatMulA(false, mat, src, dst, rows, cols);
}

void MatMulTranA(bool add, const float* mat, const float* src, float* dst, int dst_len,
                 int src_len) {
  kernels<MatrixVectorKernels<float>>.multiply_transposed(
      {mat, exact(dst_len)}, padded(src_len, 4), exact(dst_len), src, dst, 1, beta_for(add));
}

void MatMulTranX(bool add, const float* mat, const float* src, float* dst, int dst_len,
                 int src_len) {
  MatMulTranA(add, mat, src, dst, dst_len, src_len);
}

void MatMulTran(const float* mat, const float* src, float* dst, int dst_len, int src_len) {
  MatMulTranA(false, mat, src, dst, dst_len, src_len);
}

void AddXYTranA(float a, const float* x, const float* y, float* mat, int rows, int cols,
                float decay) {
  kernels<DenseKernels>.add_outer(mat, exact(rows), exact(cols), x, y, a, 1 - decay);
}

void AddXYTranX(float a, const float* x, const float* y, float* mat, int rows, int cols,
                float decay) {
  AddXYTranA(a, x, y, mat, rows, cols, decay);
}

void MatMulPA(bool add, const float* mat, const int* pos, const float* vals, int origin, int first,
              int end, float* dst, int rows, int cols) {
  kernels<DenseKernels>.multiply_slots({mat, exact(cols)}, vals, slots_of(pos, origin, first, end),
                                       dst, padded(rows, 4), beta_for(add));
}

void MatMulPX(bool add, const float* mat, const int* pos, const float* vals, int origin, int first,
              int end, float* dst, int rows, int cols) {
  kernels<DenseKernels>.multiply_slots({mat, exact(cols)}, vals, slots_of(pos, origin, first, end),
                                       dst, padded(rows, 8), beta_for(add));
}

void MatMulP(const float* mat, const int* pos, const float* vals, int origin, int first, int end,
             float* dst, int rows, int cols) {
  MatMulPA(false, mat, pos, vals, origin, first, end, dst, rows, cols);
}

void MatMulTranPA(bool add, const float* mat, const int* pos, const float* vals, int origin,
                  int first, int end, float* dst, int dst_len) {
  kernels<DenseKernels>.multiply_transposed_slots({mat, exact(dst_len)}, vals,
                                                  slots_of(pos, origin, first, end), dst,
                                                  exact(dst_len), beta_for(add));
}

void MatMulTranPX(bool add, const float* mat, const int* pos, const float* vals, int origin,
                  int first, int end, float* dst, int dst_len) {
  MatMulTranPA(add, mat, pos, vals, origin, first, end, dst, dst_len);
}

void AddXYTranPA(float a, const float* x, const int* pos, const float* vals, int origin, int first,
                 int end, float* mat, int rows, int cols) {
  kernels<DenseKernels>.add_outer_slots({mat, exact(cols)}, padded(rows, 4), x, vals,
                                        slots_of(pos, origin, first, end), a);
}

void AddXYTranPX(float a, const float* x, const int* pos, const float* vals, int origin, int first,
                 int end, float* mat, int rows, int cols) {
  kernels<DenseKernels>.add_outer_slots({mat, exact(cols)}, padded(rows, 8), x, vals,
                                        slots_of(pos, origin, first, end), a);
}
