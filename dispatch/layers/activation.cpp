#include "dispatch/layers/activation.h"

#include <algorithm>

#include "dispatch/runtime/resolver.h"
#include "kernels/arrays/activation.h"

namespace lanemath {

void activate(Activation activation, const float* x, float* y, std::size_t n) noexcept {
  switch (activation) {
    case Activation::identity:
      if (y != x) {
        std::copy_n(x, n, y);
      }
      break;
    case Activation::relu:
      kernels<ActivationKernels>.relu(x, y, n);
      break;
    case Activation::sigmoid:
      kernels<ActivationKernels>.sigmoid(x, y, n);
      break;
    case Activation::tanh:
      kernels<ActivationKernels>.tanh(x, y, n);
      break;
    case Activation::softplus:
      kernels<ActivationKernels>.softplus(x, y, n);
      break;
  }
}

}  // namespace lanemath
