// A linear map with so few outputs that a strip would be mostly padding.
#pragma once

#include "kernels/gemm/gemm.h"

namespace lanemath {

// Each result is this many interleaved sums, whatever the width of a vector. So its bits are the
// same at every level that has FMA.
inline constexpr size_t kInterleavedSums = 16;

// With a single output, and c contiguous, the depth may be as low as this.
inline constexpr size_t kLeastDepthOfOneOutput = 4;

struct FewOutputsKernels {
  // c = a * transpose(b) + bias, with a bias for each row of b. With several of those, the depth is
  // at least kInterleavedSums. An element's bits do not depend on the other rows of a or b.
  void (*multiply)(const RowProducts<float>& products, const float* bias);
};

}  // namespace lanemath
