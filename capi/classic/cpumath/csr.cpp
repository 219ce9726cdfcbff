#include "kernels/classic/csr.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/clear.h"
#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

void MatMulRU(bool add, const int* starts, const int* idx, const float* w, const float* src,
              float* dst, int rows) {
  kernels<CsrKernels>.multiply(add, {starts, idx, exact(rows)}, w, src, dst);
}

void MatMulRX(bool add, const int* starts, const int* idx, const float* w, const float* src,
              float* dst, int rows) {
  MatMulRU(add, starts, idx, w, src, dst, rows);
}

void MatMulTranRU(bool add, const int* starts, const int* idx, const float* w, const float* src,
                  float* dst, int dst_len, int rows) {
  clear_unless(add, dst, dst_len);
  kernels<CsrKernels>.add_transposed({starts, idx, exact(rows)}, w, src, dst);
}

void MatMulTranRX(bool add, const int* starts, const int* idx, const float* w, const float* src,
                  float* dst, int dst_len, int rows) {
  MatMulTranRU(add, starts, idx, w, src, dst, dst_len, rows);
}

void AddXYTranRU(float a, const float* x, const float* y, const int* starts, const int* idx,
                 float* w, int rows, float decay) {
  kernels<CsrKernels>.update({starts, idx, exact(rows)}, 1 - decay, w, a, x, y);
}

void AddXYTranRX(float a, const float* x, const float* y, const int* starts, const int* idx,
                 float* w, int rows, float decay) {
  AddXYTranRU(a, x, y, starts, idx, w, rows, decay);
}
