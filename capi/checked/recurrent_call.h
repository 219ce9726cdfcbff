// The checks that the calls of every recurrent model share.
#pragma once

#include <lanemath/rnn.h>

#include "dispatch/recurrent/model.h"

namespace lanemath {

// lanemath_rnn_io has every field that any model takes. `y_name` is the model's own name for `y`.
void check_and_run(const RecurrentModel& model, const lanemath_rnn_io& io, const char* y_name);

int64_t checked_workspace_bytes(const RecurrentModel& model, int64_t steps, int64_t batch);

}  // namespace lanemath
