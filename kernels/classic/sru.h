// The gates and the recurrence of the 2017 SRU, applied to products that are still in the cache.
// Every grid here is indexed by (step, row).
#pragma once

#include "kernels/arguments/strided.h"
#include "kernels/table.h"

namespace lanemath {

// The 2017 cell is run in two passes, over `steps` steps of `rows` runs of `width` cells.
struct ClassicExtent {
  size_t steps;
  size_t rows;
  size_t width;
};

// The first pass replaces each step's candidate with its state.
struct ClassicStates {
  Grid<float> candidate;
  Grid<const float> forget;
  Rows<const float> bias;  // null for zeros
  Rows<const float> before;
  Rows<float> after;
};

// The second has nothing to wait for.
struct ClassicOutputs {
  Grid<const float> state;
  Grid<const float> reset;
  Rows<const float> bias;  // null for zeros
  Grid<const float> skip;
  Grid<float> h;
};

struct ClassicSruKernels {
  void (*advance)(ClassicExtent extent, ClassicStates cells);
  void (*emit)(ClassicExtent extent, ClassicOutputs cells);
};

}  // namespace lanemath
