#include "dispatch/layers/layer_norm.h"

#include "dispatch/runtime/resolver.h"
#include "kernels/arrays/layer_norm.h"

namespace lanemath {

void layer_norm(std::size_t rows, std::size_t width, const float* x, const float* weight,
                const float* bias, float epsilon, float* y) noexcept {
  for (std::size_t start = 0; start < rows * width; start += width) {
    kernels<LayerNormKernels>.layer_norm(x + start, weight, bias, y + start, width, epsilon,
                                         /*origin=*/x[start]);
  }
}

}  // namespace lanemath
