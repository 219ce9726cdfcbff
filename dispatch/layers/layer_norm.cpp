#include "dispatch/layers/layer_norm.h"

#include <algorithm>

#include "dispatch/runtime/resolver.h"
#include "kernels/arrays/layer_norm.h"

namespace lanemath {
namespace {

// The median of three, since measuring from an outlier would cost all the others their digits.
float typical_value(const float* row, std::size_t width) {
  const auto [low, high] = std::minmax(row[0], row[width - 1]);
  return std::max(low, std::min(high, row[width / 2]));
}

}  // namespace

void layer_norm(std::size_t rows, std::size_t width, const float* x, const float* weight,
                const float* bias, float epsilon, float* y) noexcept {
  for (std::size_t start = 0; start < rows * width; start += width) {
    kernels<LayerNormKernels>.layer_norm(x + start, weight, bias, y + start, width, epsilon,
                                         /*origin=*/typical_value(x + start, width));
  }
}

}  // namespace lanemath
