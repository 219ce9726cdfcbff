#include "formats/loading/rnn/rnn.h"

#include <lanemath/rnn.h>

#include <optional>

#include "capi/arguments.h"
#include "capi/checked/model_handles.h"
#include "capi/checked/precision.h"
#include "capi/checked/recurrent_call.h"
#include "capi/checked/weights_handle.h"
#include "capi/guard.h"
#include "capi/sized_struct.h"
#include "dispatch/runtime/float_mode.h"

using namespace lanemath;

namespace {

static_assert(static_cast<int>(RnnCell::lstm) == LANEMATH_CELL_LSTM &&
              static_cast<int>(RnnCell::gru) == LANEMATH_CELL_GRU &&
              static_cast<int>(RnnCell::rnn) == LANEMATH_CELL_RNN);

std::optional<RnnCell> expected_cell(lanemath_cell cell) {
  require(cell != LANEMATH_CELL_SRU, "options->cell is LANEMATH_CELL_SRU; use lanemath_sru_create");
  require(cell >= LANEMATH_CELL_ANY && cell <= LANEMATH_CELL_RNN, "options->cell is ", cell,
          "; expected LANEMATH_CELL_ANY, _LSTM, _GRU or _RNN");
  return cell == LANEMATH_CELL_ANY ? std::nullopt : std::optional(static_cast<RnnCell>(cell));
}

}  // namespace

lanemath_status lanemath_rnn_create(const lanemath_weights* weights,
                                    const lanemath_rnn_options* options, lanemath_rnn** model) {
  return guarded(__func__, [&] {
    lanemath_rnn*& result = dereference(model, "model");
    const WeightSet& set = dereference(weights, "weights").set;
    const lanemath_rnn_options chosen = options_or_defaults(options);
    const Precision precision = precision_of(chosen.precision);
    const std::optional<RnnCell> cell = expected_cell(chosen.cell);
    const RoundToNearest rounding;
    result = new lanemath_rnn{
        RnnModel(read_rnn(set, chosen.prefix, chosen.arguments, cell), precision), precision};
  });
}

void lanemath_rnn_destroy(lanemath_rnn* model) { delete model; }

lanemath_status lanemath_rnn_get_config(const lanemath_rnn* model, lanemath_rnn_config* config) {
  return guarded(__func__, [&] {
    const RnnConfig& known = dereference(model, "model").model.config();
    write_struct(config, "config",
                 {.struct_size = sizeof *config,
                  .prefix = known.prefix.c_str(),
                  .assumed = known.assumed.c_str(),
                  .input_size = static_cast<int64_t>(known.input_size),
                  .hidden_size = static_cast<int64_t>(known.hidden_size),
                  .proj_size = static_cast<int64_t>(known.proj_size),
                  .h_size = static_cast<int64_t>(known.h_size()),
                  .output_size = static_cast<int64_t>(known.output_size()),
                  .num_layers = static_cast<int64_t>(known.num_layers),
                  .packed_bytes = static_cast<int64_t>(model->model.shape().packed_bytes),
                  .precision = static_cast<lanemath_precision>(model->precision),
                  .cell = static_cast<lanemath_cell>(known.cell),
                  .bias = known.bias,
                  .batch_first = known.batch_first,
                  .bidirectional = known.bidirectional,
                  .relu = known.relu,
                  .reverse = known.reverse,
                  .linear_before_reset = known.linear_before_reset,
                  .peepholes = known.peepholes,
                  .reserved = 0,
                  .assume_defaults = known.assume_defaults,
                  .is_cell = known.is_cell});
  });
}

lanemath_status lanemath_rnn_workspace_size(const lanemath_rnn* model, int64_t steps, int64_t batch,
                                            int64_t* bytes) {
  return guarded(__func__, [&] {
    const RnnModel& packed = dereference(model, "model").model;
    int64_t& result = dereference(bytes, "bytes");
    result = checked_workspace_bytes(packed, steps, batch);
  });
}

lanemath_status lanemath_rnn_run(const lanemath_rnn* model, const lanemath_rnn_io* io) {
  return guarded(__func__, [&] {
    const RnnModel& packed = dereference(model, "model").model;
    check_and_run(packed, read_struct(io, "io"), "y");
  });
}
