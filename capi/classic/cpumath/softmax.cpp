#include "kernels/softmax/softmax.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

void ApplySoftMaxU(const float* src, float* dst, int n) {
  if (n > 0) {
    const RoundToNearest rounding;
    kernels<SoftmaxKernels<float>>.plain.rows(src, 0, dst, 0, exact(n), 1);
  }
}
