// A whole layer that is narrow and has few inputs too, in both directions and without padding.
//
// Such a layer does so little that passing its products through memory would take most of the time.
// So a tile of sequences goes from x to y with nothing in between but registers and its own stack.
// Sequences of a few units lie side by side in one vector. The two directions take turns, so that
// each works while the other waits for its gates. The bits are those of every other kernel.
#pragma once

#include "kernels/arguments/strided.h"
#include "kernels/table.h"

namespace lanemath {

// A row for each sequence. Either may be null, and they may be the same.
struct TinyState {
  const float* initial;
  float* last;
};

struct TinyDirection {
  const float* input_weights;  // W and R, each with its bias, laid out as in NarrowRun
  const float* state_weights;
  TinyState h;
  TinyState c;
  bool backwards;
};

struct TinyLayer {
  size_t steps;
  size_t sequences;
  size_t inputs;
  size_t units;
  size_t directions;
  size_t state_stride;
  Grid<const float> x;  // these two by (step, sequence)
  Grid<float> y;        // with the directions side by side
  TinyDirection direction[2];
};

// For as many units as the narrow kernels take.
struct TinyRnnKernels {
  using Run = void (*)(const TinyLayer& layer);
  Run lstm;
  Run gru;
  Run tanh_rnn;
  Run relu_rnn;
};

}  // namespace lanemath
