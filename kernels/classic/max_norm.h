// Scales groups of weights whose Euclidean norm exceeds `limit` down to it.
#pragma once

#include "kernels/arguments/strided.h"

namespace lanemath {

struct MaxNormKernels {
  // The group is the whole of x.
  void (*limit_vector)(float limit, float* x, size_t n);
  // The groups are the columns of a.
  void (*limit_columns)(float limit, Rows<float> a, size_t rows, size_t columns);
};

}  // namespace lanemath
