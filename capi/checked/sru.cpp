#include "dispatch/loading/sru/sru.h"

#include <lanemath/sru.h>

#include "capi/arguments.h"
#include "capi/checked/precision.h"
#include "capi/checked/weights_handle.h"
#include "capi/guard.h"
#include "capi/sized_struct.h"
#include "dispatch/recurrent/run.h"

using namespace lanemath;

struct lanemath_sru {
  SruModel model;
  Precision precision;
};

namespace {

SruCall checked_call(const SruConfig& config, const lanemath_sru_io& io) {
  const size_t steps = count_of(io.steps, "steps");
  const size_t batch = count_of(io.batch, "batch");
  const size_t width = config.output_size();
  const size_t workspace_bytes = count_of(io.workspace_bytes, "workspace_bytes");
  const auto optional = [](const char* name, const auto* array, auto... extents) {
    return array == nullptr ? NamedBytes{name, nullptr, 0} : checked_array(name, array, extents...);
  };

  const NamedBytes x = checked_array("x", io.x, steps, batch, config.input_size);
  const NamedBytes h = checked_array("h", io.h, steps, batch, width);
  const NamedBytes c0 = optional("c0", io.c0, config.num_layers, batch, width);
  const NamedBytes c = optional("c", io.c, config.num_layers, batch, width);
  const NamedBytes padding = optional("mask_pad", io.mask_pad, steps, batch);
  const NamedBytes workspace =
      optional("workspace", static_cast<const std::byte*>(io.workspace), workspace_bytes);

  for (const NamedBytes& other : {x, c0, c, padding, workspace}) {
    require_apart(h, other);
  }
  for (const NamedBytes& input : {x, padding}) {
    require_apart(c, input);
    require_apart(workspace, input);
  }
  require_apart(workspace, c0);
  require_apart(workspace, c);
  if (io.c != io.c0 || (config.bidirectional && config.nn_rnn_compatible_return)) {
    require_apart(c, c0);
  }
  return {steps, batch, io.x, io.c0, io.mask_pad, io.h, io.c};
}

}  // namespace

lanemath_status lanemath_sru_create(const lanemath_weights* weights,
                                    const lanemath_sru_options* options, lanemath_sru** model) {
  return guarded(__func__, [&] {
    lanemath_sru*& result = dereference(model, "model");
    const WeightSet& set = dereference(weights, "weights").set;
    const lanemath_sru_options chosen = options_or_defaults(options);
    require(chosen.reserved == 0, "options->reserved is ", chosen.reserved, "; expected 0");
    const Precision precision = precision_of(chosen.precision);
    result = new lanemath_sru{pack_sru(read_sru(set, chosen.prefix, chosen.arguments), precision),
                              precision};
  });
}

void lanemath_sru_destroy(lanemath_sru* model) { delete model; }

lanemath_status lanemath_sru_get_config(const lanemath_sru* model, lanemath_sru_config* config) {
  return guarded(__func__, [&] {
    const SruConfig& known = dereference(model, "model").model.config;
    write_struct(config, "config",
                 {.struct_size = sizeof *config,
                  .prefix = known.prefix.c_str(),
                  .input_size = static_cast<int64_t>(known.input_size),
                  .hidden_size = static_cast<int64_t>(known.hidden_size),
                  .output_size = static_cast<int64_t>(known.output_size()),
                  .num_layers = static_cast<int64_t>(known.num_layers),
                  .projection_size = static_cast<int64_t>(known.projection_size),
                  .packed_bytes = static_cast<int64_t>(model->model.packed_bytes),
                  .precision = static_cast<lanemath_precision>(model->precision),
                  .bidirectional = known.bidirectional,
                  .use_tanh = known.use_tanh,
                  .has_skip_term = known.has_skip_term,
                  .layer_norm = known.layer_norm,
                  .normalize_after = known.normalize_after,
                  .proj_input_to_hidden_first = known.proj_input_to_hidden_first,
                  .nn_rnn_compatible_return = known.nn_rnn_compatible_return});
  });
}

lanemath_status lanemath_sru_workspace_size(const lanemath_sru* model, int64_t steps, int64_t batch,
                                            int64_t* bytes) {
  return guarded(__func__, [&] {
    const SruModel& packed = dereference(model, "model").model;
    int64_t& result = dereference(bytes, "bytes");
    checked_product("steps * batch", count_of(steps, "steps"), count_of(batch, "batch"));
    result = static_cast<int64_t>(sru_workspace_bytes(packed, steps, batch));
  });
}

lanemath_status lanemath_sru_run(const lanemath_sru* model, const lanemath_sru_io* io) {
  return guarded(__func__, [&] {
    const SruModel& packed = dereference(model, "model").model;
    const lanemath_sru_io given = read_struct(io, "io");
    const SruCall call = checked_call(packed.config, given);
    const auto size = static_cast<size_t>(given.workspace == nullptr ? 0 : given.workspace_bytes);
    run_sru(packed, call, {static_cast<std::byte*>(given.workspace), size});
  });
}
