// Reads an LSTM, a GRU or a plain RNN. The matrices are read from the set when they are packed, so
// it must live until then.
#pragma once

#include <optional>

#include "dispatch/recurrent/rnn/parameters.h"
#include "formats/loading/catalog.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// `prefix` and `arguments` are those of lanemath_rnn_options, and may be null.
RnnParameters read_rnn(const WeightSet& weights, const char* prefix, const char* arguments,
                       std::optional<RnnCell> expected);

RnnParameters read_rnn(const Catalog& catalog, const FoundModel& found, const char* arguments);

}  // namespace lanemath
