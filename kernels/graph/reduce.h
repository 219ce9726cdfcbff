// Reductions of floats. The operands are y, x, w and start, and each element of y is
//   (start + the sum of x * w over its terms) / divisor
// or the like, and perhaps clamped. The start comes last, so a large one costs the sum no digits.
// The order of the terms is the same at every level, and so are
// the bits where the level has FMA.
#pragma once

#include "kernels/graph/block.h"

namespace lanemath {

// Only `dot` reads w. A NaN is both the least and the largest.
enum class Reduce { dot, sum, product, min, max };

// An operand with a column stride of 1 may be read for up to this many bytes past a row's end, by
// all but `along`, unless the columns fill whole cache lines.
inline constexpr size_t kOverreadBytes = 64;

struct GraphReduceKernels {
  // A vector holds neighbouring columns. Their stride is 1 in y and x, and 1 or 0 in the others.
  BlockKernel (*across)(Reduce reduce);

  // A vector holds neighbouring terms of a run, whose step is 1. Rows and columns have any strides.
  BlockKernel (*along)(Reduce reduce);
};

// The dot as a matrix product, with runs of one term and no divisor: x is the same in every column
// and w in every row. The column stride is 1 in y and w, and 1 or 0 in start.
struct GraphProductKernels {
  BlockKernel multiply;
};

}  // namespace lanemath
