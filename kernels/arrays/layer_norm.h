#pragma once

#include "kernels/table.h"

namespace lanemath {

struct LayerNormKernels {
  // y = (x - mean) / sqrt(variance + epsilon) * weight + bias, as torch.nn.LayerNorm. y may be x,
  // and weight and bias may be null. x is measured from `origin`, which changes only the rounding:
  // an origin among the values keeps the digits that a large mean would take.
  void (*layer_norm)(const float* x, const float* weight, const float* bias, float* y, size_t n,
                     float epsilon, float origin);
};

}  // namespace lanemath
