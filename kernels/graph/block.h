// The one form of a graph's kernels: each computes a block of rows by columns, whose operands have
// strides of their own. The first operand is the result. A stride of 0 repeats an element.
#pragma once

#include "kernels/table.h"

namespace lanemath {

inline constexpr size_t kBlockOperands = 4;

// Where one term of a reduction lies in x and in w, from the first term.
struct Tap {
  int32_t x;
  int32_t w;
};

struct Bounds {
  float low;
  float high;
};

// Strides are in elements.
struct Block {
  std::ptrdiff_t row[kBlockOperands];
  std::ptrdiff_t column[kBlockOperands];

  // A reduction's terms are a run that starts at each of the taps.
  const Tap* taps;
  size_t tap_count;
  size_t run;
  Tap run_step;
  float divisor;
  bool clamps;  // its results, as Relu or Clip would next
  Bounds bounds;

  size_t w_ahead;  // how far on from w a product's next block has its weights, if they are worth
                   // asking for
};

// There is at least one row and one column.
using BlockKernel = void (*)(const Block& block, void* const* operands, size_t rows,
                             size_t columns);

}  // namespace lanemath
