#include "kernels/arrays/reduce.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

float Sum(const float* x, int n) { return kernels<ReduceKernels>.sum(x, exact(n)); }
float SumU(const float* x, int n) { return kernels<ReduceKernels>.sum(x, exact(n)); }
float SumA(const float* x, int n) { return kernels<ReduceKernels>.sum(x, exact(n)); }
float SumX(const float* x, int n) { return kernels<ReduceKernels>.sum(x, exact(n)); }
float SumSqU(const float* x, int n) { return kernels<ReduceKernels>.sum_squares(x, exact(n)); }
float SumAbsU(const float* x, int n) { return kernels<ReduceKernels>.sum_abs(x, exact(n)); }
float MaxAbsU(const float* x, int n) { return kernels<ReduceKernels>.max_abs(x, exact(n)); }

float SumSqDiffU(float mean, const float* x, int n) {
  return kernels<ReduceKernels>.sum_squared_deviations(mean, x, exact(n));
}

float SumAbsDiffU(float mean, const float* x, int n) {
  return kernels<ReduceKernels>.sum_abs_deviations(mean, x, exact(n));
}

float MaxAbsDiffU(float mean, const float* x, int n) {
  return kernels<ReduceKernels>.max_abs_deviation(mean, x, exact(n));
}

float DotU(const float* x, const float* y, int n) {
  return kernels<DotKernels<float>>.dot(x, y, exact(n));
}

float Dist2(const float* x, const float* y, int n) {
  return kernels<ReduceKernels>.squared_distance(x, y, exact(n));
}
