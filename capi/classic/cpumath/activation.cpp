#include "kernels/arrays/activation.h"

#include <lanemath/cpumath.h>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/resolver.h"

using namespace lanemath;

void ApplySigmoidA(const float* src, float* dst, int n) {
  const RoundToNearest rounding;
  kernels<ActivationKernels>.sigmoid(src, dst, exact(n));
  // The padding has to hold zeros, and sigmoid(0) is not 0.
  for (size_t i = exact(n); i < padded(n, 4); ++i) {
    dst[i] = 0;
  }
}

void ApplyTanhA(const float* src, float* dst, int n) {
  const RoundToNearest rounding;
  kernels<ActivationKernels>.tanh(src, dst, padded(n, 4));
}

void ApplyRectifiedLinearA(const float* src, float* dst, int n) {
  kernels<ActivationKernels>.rectify(src, dst, padded(n, 4));
}

void ApplyBoundedRectifiedLinearA(const float* src, float* dst, int n) {
  kernels<ActivationKernels>.rectify_bounded(src, dst, padded(n, 4));
}

void ApplySqrtA(const float* src, float* dst, int n) {
  kernels<ActivationKernels>.sqrt(src, dst, padded(n, 4));
}

void ApplySquareA(const float* src, float* dst, int n) {
  kernels<ActivationKernels>.square(src, dst, padded(n, 4));
}

void ApplyAbsA(const float* src, float* dst, int n) {
  kernels<ActivationKernels>.abs(src, dst, padded(n, 4));
}

void ApplySoftRectifiedLinearU(const float* src, float* dst, int n) {
  const RoundToNearest rounding;
  kernels<ActivationKernels>.softplus(src, dst, exact(n));
}

void ApplySigmoidDerivativeA(const float* out, float* g, int n) {
  kernels<ActivationKernels>.sigmoid_backward(out, g, exact(n));
}

void ApplyTanhDerivativeA(const float* out, float* g, int n) {
  kernels<ActivationKernels>.tanh_backward(out, g, exact(n));
}

void ApplyRectifiedLinearDerivativeA(const float* out, float* g, int n) {
  kernels<ActivationKernels>.rectify_backward(out, g, exact(n));
}

void ApplyBoundedRectifiedLinearDerivativeA(const float* out, float* g, int n) {
  kernels<ActivationKernels>.rectify_bounded_backward(out, g, exact(n));
}

void ApplySqrtDerivativeA(const float* out, float* g, int n) {
  kernels<ActivationKernels>.sqrt_backward(out, g, exact(n));
}

void ApplySoftRectifiedLinearDerivativeU(const float* /*in*/, const float* out, float* g, int n) {
  const RoundToNearest rounding;
  kernels<ActivationKernels>.softplus_backward(out, g, exact(n));
}

void ApplySquareDerivativeA(const float* in, const float* out, float* g, int n, bool drop) {
  kernels<ActivationKernels>.square_backward(in, drop ? out : nullptr, g, exact(n));
}

void ApplyAbsDerivativeA(const float* in, const float* out, float* g, int n, bool drop) {
  kernels<ActivationKernels>.abs_backward(in, drop ? out : nullptr, g, exact(n));
}
