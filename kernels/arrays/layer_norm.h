#pragma once

#include "kernels/table.h"

namespace lanemath {

struct LayerNormKernels {
  // y = (x - mean) / sqrt(variance + 1e-5) * weight + bias, as torch.nn.LayerNorm. y may be x.
  void (*layer_norm)(const float* x, const float* weight, const float* bias, float* y, size_t n);
};

}  // namespace lanemath
