// Convolution by index tables. Live tap t of output r pairs a weight w[k] with a pixel j, and w[b]
// is the output's bias.
#pragma once

#include "kernels/classic/image/tables.h"

namespace lanemath {

struct ConvolutionKernels {
  // out[r] = w[b] + the sum of w[k] * image[j], or out[r] += that
  void (*forward)(bool add, const WindowTables& tables, const float* w, const float* image,
                  float* out);
  // image[j] += w[k] * error[r]
  void (*add_transposed)(const WindowTables& tables, const float* w, const float* error,
                         float* image);
  // w[k] += a * error[r] * image[j], and w[b] += a * error[r]
  void (*update)(const WindowTables& tables, float a, const float* error, const float* image,
                 float* w);
};

}  // namespace lanemath
