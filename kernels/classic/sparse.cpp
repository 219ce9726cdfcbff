#include "kernels/classic/sparse.h"

#include "kernels/loops/gather.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

void add_scaled(float a, const float* values, const int* index, float* dense, size_t n) {
  scatter_add(a, values, index, dense, n);
}

float dot(const float* dense, const float* values, const int* index, size_t n) {
  return long_gather_dot(values, index, dense, n);
}

void multiply(const float* x, const float* y, const int* index, float* out, size_t n) {
  for_each_entry(n, [=](size_t i) { out[index[i]] = x[index[i]] * y[index[i]]; });
}

void zero(float* dense, const int* index, size_t n) {
  for_each_entry(n, [=](size_t i) { dense[index[i]] = 0; });
}

void zero_in_matrix(float* matrix, int columns, int stride, const int* index, size_t n) {
  // Faster than dividing, and exact: the half keeps a quotient further from a whole number than
  // rounding can move it.
  const double per_column = 1.0 / columns;
  const int64_t padding = int64_t{stride} - columns;
  for_each_entry(n, [=](size_t i) {
    const auto row = static_cast<int64_t>((index[i] + 0.5) * per_column);
    matrix[index[i] + row * padding] = 0;
  });
}

}  // namespace

template <>
SparseKernels table<SparseKernels, kLevel>(Extensions /*unused*/) {
  return {.add_scaled = add_scaled,
          .dot = dot,
          .multiply = multiply,
          .zero = zero,
          .zero_in_matrix = zero_in_matrix};
}

}  // namespace lanemath
