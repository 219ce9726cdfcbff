// Mean and max pooling by index tables. Output r has the m pixels j of its window.
#pragma once

#include "kernels/classic/image/tables.h"

namespace lanemath {

struct PoolingKernels {
  // out[r] = the mean of image[j], or out[r] += it
  void (*mean)(bool add, const WindowTables& tables, const float* image, float* out);
  // The same for the maximum, which is NaN if any pixel is.
  void (*maximum)(bool add, const WindowTables& tables, const float* image, float* out);
  // gradient[j] += error[r] / m
  void (*mean_back)(const WindowTables& tables, const float* error, float* gradient);
  // gradient[j] += error[r], for the window's first NaN, or else the first of its largest pixels
  void (*maximum_back)(const WindowTables& tables, const float* error, const float* image,
                       float* gradient);
};

}  // namespace lanemath
