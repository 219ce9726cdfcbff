// The update of stochastic dual coordinate ascent with an L1 penalty:
//
//   v += a * x;  w = v moved towards 0 by the threshold, or 0 if it is not that far from it
#pragma once

#include "kernels/table.h"

namespace lanemath {

struct SdcaKernels {
  void (*dense)(float a, const float* x, float threshold, float* v, float* w, size_t n);
  // x[i] belongs to element index[i]. Entries take effect one after another.
  void (*sparse)(float a, const float* x, const int* index, float threshold, float* v, float* w,
                 size_t n);
};

}  // namespace lanemath
