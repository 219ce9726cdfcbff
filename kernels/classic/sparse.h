// Sparse vectors: n indices into a dense array. Entries take effect one after another.
#pragma once

#include "kernels/table.h"

namespace lanemath {

struct SparseKernels {
  // dense[index[i]] += a * values[i]
  void (*add_scaled)(float a, const float* values, const int* index, float* dense, size_t n);
  // The sum of dense[index[i]] * values[i].
  float (*dot)(const float* dense, const float* values, const int* index, size_t n);
  // out[j] = x[j] * y[j] for each index j
  void (*multiply)(const float* x, const float* y, const int* index, float* out, size_t n);
  // dense[index[i]] = 0
  void (*zero)(float* dense, const int* index, size_t n);
  // The same, where indices count `columns` to a row and the matrix has `stride` floats to one.
  void (*zero_in_matrix)(float* matrix, int columns, int stride, const int* index, size_t n);
};

}  // namespace lanemath
