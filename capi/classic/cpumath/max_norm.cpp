#include "kernels/classic/max_norm.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

namespace {

void limit_rows(float limit, Rows<float> a, int rows, int cols) {
  for (size_t r = 0; r < exact(rows) && cols > 0; ++r) {
    kernels<MaxNormKernels>.limit_vector(limit, a.data + r * a.stride, exact(cols));
  }
}

}  // namespace

void ScaleMaxNormA(float limit, float* mat, int rows, int cols) {
  limit_rows(limit, {mat, exact(cols)}, rows, cols);
}

void ScaleMaxNormX(float limit, float* mat, int rows, int cols) {
  ScaleMaxNormA(limit, mat, rows, cols);
}

void ScaleMaxNormCU(float limit, int kernels, int taps, float* w) {
  limit_rows(limit, {w, exact(taps) + 1}, kernels, taps);
}

void ScaleMaxNormRU(float limit, const int* starts, float* w, int rows) {
  for (int r = 0; r < rows; ++r) {
    kernels<MaxNormKernels>.limit_vector(limit, w + starts[r], exact(starts[r + 1] - starts[r]));
  }
}

void ScaleMaxNormTranU(float limit, float* mat, int rows, int cols) {
  kernels<MaxNormKernels>.limit_columns(limit, {mat, exact(cols)}, exact(rows), exact(cols));
}
