// The gates and the recurrence of an SRU, applied to products that are still in the cache.
// Every grid here is indexed by (step, row).
#pragma once

#include "kernels/strided.h"
#include "kernels/table.h"

namespace lanemath {

// The 2017 cell: `rows` runs of `width` independent cells, taken through `steps` steps.
struct ClassicCells {
  size_t steps;
  size_t rows;
  size_t width;
  Grid<const float> candidate;
  Grid<const float> forget;
  Grid<const float> reset;
  Grid<const float> skip;
  Rows<const float> forget_bias;  // null for zeros
  Rows<const float> reset_bias;   // null for zeros
  Rows<const float> c_before;
  Rows<float> c_after;
  Grid<float> h;  // if null only c advances, and `reset` and `skip` are not read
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
  void (*run_classic)(const ClassicCells& cells);
  void (*run_model)(const ModelCells& cells);
};

}  // namespace lanemath
