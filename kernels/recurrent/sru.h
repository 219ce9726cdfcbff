// The gates and the recurrence of an SRU, applied to products that are still in the cache.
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

// The cell of PyTorch's package: a row is a sequence, and holds `units` units.
//
// The products, biases included, are interleaved a vector of units at a time: candidate, forget,
// reset and, if term_count is 4, skip. So are the gates' weights on c: forget, reset. Those two
// and `c` are padded to whole vectors.
struct ModelCells {
  size_t steps;
  size_t rows;
  size_t units;
  size_t term_count;
  Grid<float> terms;  // overwritten
  const float* weight_c;
  Grid<const float> skip;  // null if the skip is a term, or there is none
  float skip_scale;
  Rows<const uint8_t> padding;  // [step][row], or null
  Rows<float> c;
  Grid<float> h;
  bool backwards;
  bool use_tanh;
};

struct SruKernels {
  void (*advance_classic)(ClassicExtent extent, ClassicStates cells);
  void (*emit_classic)(ClassicExtent extent, ClassicOutputs cells);
  void (*run_model)(const ModelCells& cells);
};

}  // namespace lanemath
