// Response normalization by index tables. Output r has the m pixels j of its window, and
// D = shift + s * the sum of image[j]^2.
#pragma once

#include "kernels/classic/image/tables.h"

namespace lanemath {

struct Normalization {
  float alpha;
  float beta;
  float shift;
  bool full;  // s is alpha over the size of the first window, and not over m
};

struct ResponseNormKernels {
  // out[r] = image[base[r]] * D^-beta, or out[r] += that
  void (*forward)(bool add, const Normalization& settings, const WindowTables& tables,
                  const float* image, float* out);
  // gradient += the derivative of the sum of error[r] * out[r] by the image
  void (*back)(const Normalization& settings, const WindowTables& tables, const float* error,
               const float* image, float* gradient);
};

}  // namespace lanemath
