#include "dispatch/layers/linear.h"

#include <lanemath/linear.h>
#include <lanemath/models.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "capi/arguments.h"
#include "capi/checked/activation.h"
#include "capi/checked/precision.h"
#include "capi/checked/weights_handle.h"
#include "capi/checked/workspace.h"
#include "capi/guard.h"
#include "capi/sized_struct.h"
#include "dispatch/runtime/float_mode.h"
#include "formats/loading/saving.h"

using namespace lanemath;

struct lanemath_linear {
  PackedMatrix matrix;
  Precision precision;
  Activation activation;
};

namespace {

void require_finite(const float* values, size_t count, const char* name) {
  require_array(values, count, name);
  const float* bad =
      std::find_if(values, values + count, [](float v) { return !std::isfinite(v); });
  if (bad != values + count) {
    fail(Failure::invalid_argument, name, " is not finite: element ", bad - values, " is ", *bad);
  }
}

void check_and_run(const lanemath_linear& layer, const LinearCall& call) {
  const NamedBytes y = checked_array("y", call.y, call.rows, layer.matrix.columns());
  const NamedBytes x = checked_array("x", call.x, call.rows, layer.matrix.inputs());
  const NamedBytes workspace{"workspace", call.workspace.data(), call.workspace.size()};
  require_apart(y, x);
  require_apart(workspace, x);
  require_apart(workspace, y);
  const FlushDenormals flushing;
  run_linear(layer.matrix, layer.activation, call);
}

}  // namespace

lanemath_status lanemath_linear_create(int64_t in_features, int64_t out_features,
                                       const float* weight, const float* bias,
                                       const lanemath_linear_options* options,
                                       lanemath_linear** layer) {
  return guarded(__func__, [&] {
    lanemath_linear*& result = dereference(layer, "layer");
    const lanemath_linear_options chosen = options_or_defaults(options);
    const Precision precision = precision_of(chosen.precision);
    const Activation activation = activation_of(chosen.activation, "options->activation");
    const size_t inputs = count_of(in_features, "in_features", 1);
    const size_t outputs = count_of(out_features, "out_features", 1);
    require_finite(weight, checked_product("weight", inputs, outputs), "weight");
    if (bias != nullptr) {
      require_finite(bias, outputs, "bias");
    }
    const WeightView view{weight, inputs, outputs, 1, inputs};
    result =
        new lanemath_linear{PackedMatrix::for_linear(precision, view, bias), precision, activation};
  });
}

lanemath_status lanemath_linear_load(const lanemath_weights* weights, const char* prefix,
                                     const lanemath_linear_options* options,
                                     lanemath_linear** layer) {
  return guarded(__func__, [&] {
    lanemath_linear*& result = dereference(layer, "layer");
    const lanemath_linear_options chosen = options_or_defaults(options);
    const Precision precision = precision_of(chosen.precision);
    const Activation activation = activation_of(chosen.activation, "options->activation");
    const auto [weight, bias] = read_linear(dereference(weights, "weights").set, prefix);
    result = new lanemath_linear{PackedMatrix::for_linear(precision, LoadedMatrix(weight).view(),
                                                          bias.empty() ? nullptr : bias.data()),
                                 precision, activation};
  });
}

lanemath_status lanemath_linear_get_weights(const lanemath_linear* layer,
                                            lanemath_weights** weights) {
  return guarded(__func__, [&] {
    lanemath_weights*& result = dereference(weights, "weights");
    const PackedMatrix& matrix = dereference(layer, "layer").matrix;
    LinearParameters linear;
    linear.bias.assign(matrix.bias().begin(), matrix.bias().end());
    linear.weight = {matrix.inputs(), matrix.columns(), true,
                     [&](float* values) { matrix.unpack(linear.weight, values); }};
    result = new lanemath_weights{save(linear)};
  });
}

void lanemath_linear_destroy(lanemath_linear* layer) { delete layer; }

lanemath_status lanemath_linear_get_config(const lanemath_linear* layer,
                                           lanemath_linear_config* config) {
  return guarded(__func__, [&] {
    const auto& [matrix, precision, activation] = dereference(layer, "layer");
    write_struct(config, "config",
                 {.struct_size = sizeof *config,
                  .in_features = static_cast<int64_t>(matrix.inputs()),
                  .out_features = static_cast<int64_t>(matrix.columns()),
                  .packed_bytes = static_cast<int64_t>(matrix.bytes()),
                  .precision = static_cast<lanemath_precision>(precision),
                  .activation = static_cast<lanemath_activation>(activation)});
  });
}

lanemath_status lanemath_linear_run(const lanemath_linear* layer, int64_t rows, const float* x,
                                    float* y) {
  return guarded(__func__, [&] {
    check_and_run(dereference(layer, "layer"), {count_of(rows, "rows"), x, y, {}, SIZE_MAX});
  });
}

lanemath_status lanemath_linear_workspace_size(const lanemath_linear* layer, int64_t rows,
                                               int64_t* bytes) {
  return guarded(__func__, [&] {
    const PackedMatrix& matrix = dereference(layer, "layer").matrix;
    dereference(bytes, "bytes") =
        static_cast<int64_t>(linear_workspace_bytes(matrix, count_of(rows, "rows")));
  });
}

lanemath_status lanemath_linear_run_io(const lanemath_linear* layer, const lanemath_linear_io* io) {
  return guarded(__func__, [&] {
    const lanemath_linear& linear = dereference(layer, "layer");
    const lanemath_linear_io call = read_struct(io, "io");
    check_and_run(linear, {count_of(call.rows, "rows"), call.x, call.y, checked_workspace(call),
                           call.realtime != 0 ? 1 : SIZE_MAX});
  });
}
