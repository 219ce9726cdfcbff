// The gates of an LSTM, a GRU and a plain RNN, for one step of some sequences, applied to products
// that are still in the cache.
#pragma once

#include "kernels/arguments/strided.h"
#include "kernels/table.h"

namespace lanemath {

// A row of terms is cut into bands of this many units, at every level. A band holds its units'
// terms for the first gate, then for the second, and so on. The last band may be narrower and is
// not padded, so the four gates of 8 units are two vectors' worth of products rather than four.
inline constexpr size_t kBandUnits = 16;

// One sequence's arrays, from its first unit on.
struct StepRow {
  const float* h_before;
  float* h;
  float* c;  // an LSTM's, padded to whole bands
};

struct GateStep {
  size_t rows;
  size_t first_unit;  // the start of a band
  size_t units;
  const StepRow* arrays;
  Rows<float> from_input;        // W x and its bias, from the first unit's band on; overwritten
  Rows<const float> from_state;  // R h and its bias, likewise
  const float* peepholes;        // a row of terms for the gates i, f and o, from unit 0 on
};

struct RnnKernels {
  using Gates = void (*)(const GateStep& step);
  Gates lstm;
  Gates lstm_with_peepholes;
  Gates gru;
  Gates tanh_rnn;
  Gates relu_rnn;

  // ONNX's default GRU resets h before it meets R's third gate, so it takes two products a step.
  // The first call has R's terms for r and z, and writes r * h_before as h. The second has R's
  // terms for that.
  Gates reset_gru;
  Gates finish_reset_gru;
};

}  // namespace lanemath
