// Elementwise updates. An output may be the very same array as an input.
#pragma once

#include "kernels/table.h"

namespace lanemath {

// For float and double.
template <class T>
struct ScaleKernels {
  // out = a * x
  void (*scale)(T a, const T* x, T* out, size_t n);
  // out = a * x + y
  void (*add_scaled)(T a, const T* x, const T* y, T* out, size_t n);
};

struct ElementwiseKernels {
  // x = a * (x + b)
  void (*shift_and_scale)(float a, float b, float* x, size_t n);
  // out = x * y
  void (*multiply)(const float* x, const float* y, float* out, size_t n);
};

}  // namespace lanemath
