// Reductions of whole arrays. Each gives 0 for n = 0, and the same bits at any address.
#pragma once

#include "kernels/table.h"

namespace lanemath {

// For float and double.
template <class T>
struct DotKernels {
  T (*dot)(const T* x, const T* y, size_t n);
};

struct ReduceKernels {
  using OfValues = float (*)(const float* x, size_t n);
  OfValues sum;
  OfValues sum_squares;
  OfValues sum_abs;
  OfValues max_abs;  // NaN if any is

  // The same, of x - mean.
  using OfDeviations = float (*)(float mean, const float* x, size_t n);
  OfDeviations sum_squared_deviations;
  OfDeviations sum_abs_deviations;
  OfDeviations max_abs_deviation;

  float (*squared_distance)(const float* x, const float* y, size_t n);
  double (*dot_in_double)(const float* x, const float* y, size_t n);
};

}  // namespace lanemath
