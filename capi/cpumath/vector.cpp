#include "kernels/vector.h"

#include <lanemath/cpumath.h>

#include "capi/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

void AddScaleU(float a, const float* src, float* dst, int n) {
  kernels<VectorKernels>.add_scaled(a, src, dst, exact(n));
}
