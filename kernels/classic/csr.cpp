#include "kernels/classic/csr.h"

#include "kernels/loops/gather.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// Calls body(row, its first entry, its columns, how many they are).
template <class Body>
[[gnu::flatten]] LANEMATH_INLINE void for_each_row(CsrPattern pattern, Body body) {
  for (size_t r = 0; r < pattern.rows; ++r) {
    const int first = pattern.starts[r];
    body(r, first, pattern.columns + first, static_cast<size_t>(pattern.starts[r + 1] - first));
  }
}

void multiply(bool add, const CsrPattern& pattern, const float* w, const float* x, float* y) {
  for_each_row(pattern, [=](size_t r, int first, const int* columns, size_t n) {
    const float sum = long_gather_dot(w + first, columns, x, n);
    y[r] = add ? y[r] + sum : sum;
  });
}

void add_transposed(const CsrPattern& pattern, const float* w, const float* x, float* y) {
  for_each_row(pattern, [=](size_t r, int first, const int* columns, size_t n) {
    scatter_add(x[r], w + first, columns, y, n);
  });
}

void update(const CsrPattern& pattern, float keep, float* w, float a, const float* x,
            const float* y) {
  for_each_row(pattern, [=](size_t r, int first, const int* columns, size_t n) {
    gather_update(keep, w + first, a * x[r], columns, y, n);
  });
}

}  // namespace

template <>
CsrKernels table<CsrKernels, kLevel>(Extensions /*unused*/) {
  return {.multiply = multiply, .add_transposed = add_transposed, .update = update};
}

}  // namespace lanemath
