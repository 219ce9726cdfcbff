#include "kernels/classic/sdca.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

void SdcaL1UpdateU(float a, const float* src, float threshold, float* v, float* w, int n) {
  kernels<SdcaKernels>.dense(a, src, threshold, v, w, exact(n));
}

void SdcaL1UpdateSU(float a, const float* vals, const int* idx, float threshold, float* v, float* w,
                    int n) {
  kernels<SdcaKernels>.sparse(a, vals, idx, threshold, v, w, exact(n));
}
