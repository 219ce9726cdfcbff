// LSTM, GRU and RNN in plain double precision, with the errors that a precision may add.
#pragma once

#include "tests/support/estimate.h"
#include "tests/support/rnn_model.h"

namespace lanemath::test {

struct RnnEstimates {
  Estimates y;
  Estimates h;
  Estimates c;
};

// Padding is given by `inputs.mask_pad`.
RnnEstimates reference_rnn(const RnnSpec& spec, const StateDict& tensors,
                           const RecurrentInputs& inputs,
                           lanemath_precision precision = LANEMATH_PRECISION_F32);

void require_within(const RecurrentOutputs& got, const RnnEstimates& want);

}  // namespace lanemath::test
