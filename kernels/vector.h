// Elementwise updates. An output may be the very same array as an input.
#pragma once

#include "kernels/table.h"

namespace lanemath {

struct VectorKernels {
  // y += a * x
  void (*add_scaled)(float a, const float* x, float* y, size_t n);
};

}  // namespace lanemath
