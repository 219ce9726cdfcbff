// Copies into floats that lie apart from their source.
#pragma once

#include "kernels/graph/block.h"

namespace lanemath {

inline constexpr size_t kLeastTransposedSide = 4;

// In all but the last, the result's column stride is 1.
struct MoveKernels {
  BlockKernel transpose;  // the source's row stride is 1, and no side is below the least

  // These convert, and the source's column stride is 1.
  BlockKernel from_int8;
  BlockKernel from_uint8;
  BlockKernel from_int32;

  BlockKernel strided;
};

}  // namespace lanemath
