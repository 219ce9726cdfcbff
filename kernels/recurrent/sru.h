// The gates and the recurrence of an SRU, applied to products that are still in the cache.
#pragma once

#include "kernels/recurrent/place.h"

namespace lanemath {

// `units` units at each of `count` places, which come in the order of time.
//
// The products, biases included, are interleaved a vector of units at a time: candidate, forget,
// reset and, if term_count is 4, skip. So are the gates' weights on c: forget, reset. Those two
// and `c` are padded to whole vectors.
struct SruCells {
  const Place* places;
  size_t count;
  size_t units;
  size_t term_count;
  Rows<float> terms;  // a row for each place; overwritten
  const float* weight_c;
  Grid<const float> skip;  // null if the skip is a term, or there is none
  float skip_scale;
  Rows<float> c;
  Grid<float> h;
  bool use_tanh;
};

struct SruKernels {
  void (*run)(const SruCells& cells);
};

}  // namespace lanemath
