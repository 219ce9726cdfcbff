#include "kernels/classic/cpumath_optimizer.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

namespace {

void step_slots(const Adadelta& state, const float* x, const int* pos, const float* vals,
                int origin, int first, int end, size_t rows, int cols) {
  if (first < end) {
    kernels<CpuMathOptimizerKernels>.adadelta_slots(
        state, x, vals, {pos + first, exact(end - first), origin}, rows, exact(cols));
  }
}

}  // namespace

void AddScaleMomA(float a, const float* src, float* w, float momentum, float* delta, int n) {
  kernels<CpuMathOptimizerKernels>.momentum(a, src, w, momentum, delta, exact(n));
}

void AddScaleMomX(float a, const float* src, float* w, float momentum, float* delta, int n) {
  AddScaleMomA(a, src, w, momentum, delta, n);
}

void AddXYTranMomA(float a, const float* x, const float* y, float* mat, float momentum,
                   float* delta, int rows, int cols) {
  kernels<CpuMathOptimizerKernels>.momentum_outer(a, x, y, mat, momentum, delta, exact(rows),
                                                  exact(cols));
}

void AddXYTranMomX(float a, const float* x, const float* y, float* mat, float momentum,
                   float* delta, int rows, int cols) {
  AddXYTranMomA(a, x, y, mat, momentum, delta, rows, cols);
}

void ScaleAdadeltaU(float* w, float* g2, float* u2, float decay, float eps, const float* grad,
                    int n) {
  kernels<CpuMathOptimizerKernels>.adadelta({w, g2, u2, decay, eps}, grad, exact(n));
}

void ScaleAdadeltaA(float* w, float* g2, float* u2, float decay, float eps, float* grad, int n) {
  ScaleAdadeltaU(w, g2, u2, decay, eps, grad, n);
}

void ScaleAdadeltaX(float* w, float* g2, float* u2, float decay, float eps, const float* grad,
                    int n) {
  ScaleAdadeltaU(w, g2, u2, decay, eps, grad, n);
}

void AddScaleGradA(const float* grad, float* w, float* g2, float* u2, float decay, float eps,
                   int n) {
  ScaleAdadeltaU(w, g2, u2, decay, eps, grad, n);
}

void AddScaleGradX(const float* grad, float* w, float* g2, float* u2, float decay, float eps,
                   int n) {
  ScaleAdadeltaU(w, g2, u2, decay, eps, grad, n);
}

void AddScaleMultiA(int count, const float* grads, float* w, float* g2, float* u2, float decay,
                    float eps, int n) {
  kernels<CpuMathOptimizerKernels>.adadelta_sum({w, g2, u2, decay, eps}, grads, exact(count),
                                                exact(n));
}

void AddXYTranGradA(const float* x, const float* y, float* w, float* g2, float* u2, float decay,
                    float eps, int rows, int cols) {
  kernels<CpuMathOptimizerKernels>.adadelta_outer({w, g2, u2, decay, eps}, x, y, exact(rows),
                                                  exact(cols));
}

void AddXYTranGradX(const float* x, const float* y, float* w, float* g2, float* u2, float decay,
                    float eps, int rows, int cols) {
  AddXYTranGradA(x, y, w, g2, u2, decay, eps, rows, cols);
}

void AddXYTranGradPA(const float* x, const int* pos, const float* vals, int origin, int first,
                     int end, float* w, float* g2, float* u2, float decay, float eps, int rows,
                     int cols) {
  step_slots({w, g2, u2, decay, eps}, x, pos, vals, origin, first, end, padded(rows, 4), cols);
}

void AddXYTranGradPX(const float* x, const int* pos, const float* vals, int origin, int first,
                     int end, float* w, float* g2, float* u2, float decay, float eps, int rows,
                     int cols) {
  step_slots({w, g2, u2, decay, eps}, x, pos, vals, origin, first, end, padded(rows, 8), cols);
}

void AddXYTranGradRU(const float* x, const float* y, const int* starts, const int* idx, float* w,
                     float* g2, float* u2, float decay, float eps, int rows) {
  kernels<CpuMathOptimizerKernels>.adadelta_csr({w, g2, u2, decay, eps}, x, y,
                                                {starts, idx, exact(rows)});
}

void AddXYTranGradRX(const float* x, const float* y, const int* starts, const int* idx, float* w,
                     float* g2, float* u2, float decay, float eps, int rows) {
  AddXYTranGradRU(x, y, starts, idx, w, g2, u2, decay, eps, rows);
}
