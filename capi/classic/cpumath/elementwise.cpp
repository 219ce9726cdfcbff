#include "kernels/arrays/elementwise.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

namespace {

void scale(float a, const float* x, float* out, int n) {
  kernels<ScaleKernels<float>>.scale(a, x, out, exact(n));
}

void add_scaled(float a, const float* x, const float* y, float* out, int n) {
  kernels<ScaleKernels<float>>.add_scaled(a, x, y, out, exact(n));
}

}  // namespace

void Scale(float a, float* dst, int n) { scale(a, dst, dst, n); }
void ScaleU(float a, float* dst, int n) { scale(a, dst, dst, n); }
void ScaleA(float a, float* dst, int n) { scale(a, dst, dst, n); }
void ScaleX(float a, float* dst, int n) { scale(a, dst, dst, n); }
void ScaleSrcU(float a, const float* src, float* dst, int n) { scale(a, src, dst, n); }

void AddU(const float* src, float* dst, int n) { add_scaled(1, src, dst, dst, n); }
void AddA(const float* src, float* dst, int n) { add_scaled(1, src, dst, dst, n); }
void AddX(const float* src, float* dst, int n) { add_scaled(1, src, dst, dst, n); }
void AddScaleU(float a, const float* src, float* dst, int n) { add_scaled(a, src, dst, dst, n); }
void AddScaleA(float a, const float* src, float* dst, int n) { add_scaled(a, src, dst, dst, n); }
void AddScaleX(float a, const float* src, float* dst, int n) { add_scaled(a, src, dst, dst, n); }

void AddScaleCopyU(float a, const float* x, const float* y, float* dst, int n) {
  add_scaled(a, x, y, dst, n);
}

void AddScalarU(float a, float* dst, int n) {
  kernels<ElementwiseKernels>.shift_and_scale(1, a, dst, exact(n));
}

void ScaleAddU(float a, float b, float* dst, int n) {
  kernels<ElementwiseKernels>.shift_and_scale(a, b, dst, exact(n));
}

void MulElementWiseU(const float* x, const float* y, float* dst, int n) {
  kernels<ElementwiseKernels>.multiply(x, y, dst, exact(n));
}
