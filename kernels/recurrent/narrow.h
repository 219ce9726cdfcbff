// Whole runs of steps for a layer of a few vectors of units.
//
// Such a step is so short that its time is the wait from one h to the next. So R's products stay
// in registers from the first multiplication to the gates, and the loop over time is in the kernel.
// The sums are taken in the same order as in a matrix product, and have the same bits.
#pragma once

#include "kernels/recurrent/place.h"

namespace lanemath {

inline constexpr size_t kLeastNarrowPeriod = 4;

struct NarrowRun {
  const Place* places;  // in the order of time
  size_t count;
  size_t units;
  Rows<const float> from_input;  // a row for each place, in the bands of GateStep
  bool has_terms_reversed;       // the last place has the first row

  // R as [inputs + 1][vectors of units][gates][lanes], with zeros past the last unit. The last
  // input is the bias, which only a GRU's third gate has. Units that fill at most half of a vector
  // come again in each half, or in each quarter if they fit and it has kLeastNarrowPeriod lanes.
  const float* weights;

  Rows<float> h;  // these two are padded to whole vectors
  Rows<float> c;
  Grid<float> y;
};

struct NarrowRnnKernels {
  using Run = void (*)(const NarrowRun& run);
  size_t most_units;
  Run lstm;
  Run gru;
  Run tanh_rnn;
  Run relu_rnn;
};

}  // namespace lanemath
