#include "formats/loading/sru/sru.h"

#include <lanemath/sru.h>

#include "capi/arguments.h"
#include "capi/checked/model_handles.h"
#include "capi/checked/precision.h"
#include "capi/checked/recurrent_call.h"
#include "capi/checked/weights_handle.h"
#include "capi/guard.h"
#include "capi/sized_struct.h"
#include "dispatch/runtime/float_mode.h"

using namespace lanemath;

lanemath_status lanemath_sru_create(const lanemath_weights* weights,
                                    const lanemath_sru_options* options, lanemath_sru** model) {
  return guarded(__func__, [&] {
    lanemath_sru*& result = dereference(model, "model");
    const WeightSet& set = dereference(weights, "weights").set;
    const lanemath_sru_options chosen = options_or_defaults(options);
    require(chosen.reserved == 0, "options->reserved is ", chosen.reserved, "; expected 0");
    const Precision precision = precision_of(chosen.precision);
    const RoundToNearest rounding;
    result = new lanemath_sru{SruModel(read_sru(set, chosen.prefix, chosen.arguments), precision),
                              precision};
  });
}

void lanemath_sru_destroy(lanemath_sru* model) { delete model; }

lanemath_status lanemath_sru_get_config(const lanemath_sru* model, lanemath_sru_config* config) {
  return guarded(__func__, [&] {
    const SruConfig& known = dereference(model, "model").model.config();
    write_struct(config, "config",
                 {.struct_size = sizeof *config,
                  .prefix = known.prefix.c_str(),
                  .input_size = static_cast<int64_t>(known.input_size),
                  .hidden_size = static_cast<int64_t>(known.hidden_size),
                  .output_size = static_cast<int64_t>(known.output_size()),
                  .num_layers = static_cast<int64_t>(known.num_layers),
                  .projection_size = static_cast<int64_t>(known.projection_size),
                  .packed_bytes = static_cast<int64_t>(model->model.shape().packed_bytes),
                  .precision = static_cast<lanemath_precision>(model->precision),
                  .bidirectional = known.bidirectional,
                  .use_tanh = known.use_tanh,
                  .has_skip_term = known.has_skip_term,
                  .layer_norm = known.layer_norm,
                  .normalize_after = known.normalize_after,
                  .proj_input_to_hidden_first = known.proj_input_to_hidden_first,
                  .nn_rnn_compatible_return = known.nn_rnn_compatible_return,
                  .assumed = known.assumed.c_str(),
                  .batch_first = known.batch_first,
                  .reserved = 0});
  });
}

lanemath_status lanemath_sru_workspace_size(const lanemath_sru* model, int64_t steps, int64_t batch,
                                            int64_t* bytes) {
  return guarded(__func__, [&] {
    const SruModel& packed = dereference(model, "model").model;
    int64_t& result = dereference(bytes, "bytes");
    result = checked_workspace_bytes(packed, steps, batch);
  });
}

lanemath_status lanemath_sru_run(const lanemath_sru* model, const lanemath_sru_io* io) {
  return guarded(__func__, [&] {
    const SruModel& packed = dereference(model, "model").model;
    const lanemath_sru_io given = read_struct(io, "io");
    check_and_run(packed,
                  {.struct_size = sizeof(lanemath_rnn_io),
                   .steps = given.steps,
                   .batch = given.batch,
                   .x = given.x,
                   .h0 = nullptr,
                   .c0 = given.c0,
                   .mask_pad = given.mask_pad,
                   .lengths = given.lengths,
                   .restart = given.restart,
                   .y = given.h,
                   .h = nullptr,
                   .c = given.c,
                   .workspace = given.workspace,
                   .workspace_bytes = given.workspace_bytes,
                   .realtime = given.realtime,
                   .reserved = given.reserved},
                  "h");
  });
}
