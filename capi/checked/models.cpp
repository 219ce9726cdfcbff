#include <lanemath/models.h>

#include <mutex>
#include <optional>
#include <span>

#include "capi/arguments.h"
#include "capi/checked/model_handles.h"
#include "capi/checked/weights_handle.h"
#include "capi/guard.h"
#include "capi/sized_struct.h"
#include "formats/loading/saving.h"

using namespace lanemath;

namespace {

static_assert(static_cast<int>(ModelCell::any) == LANEMATH_CELL_ANY &&
              static_cast<int>(ModelCell::lstm) == LANEMATH_CELL_LSTM &&
              static_cast<int>(ModelCell::gru) == LANEMATH_CELL_GRU &&
              static_cast<int>(ModelCell::rnn) == LANEMATH_CELL_RNN &&
              static_cast<int>(ModelCell::sru) == LANEMATH_CELL_SRU);

std::span<const ModelSummary> models_of(const lanemath_weights* handle) {
  const lanemath_weights& weights = dereference(handle, "weights");
  const std::scoped_lock lock(weights.listing);
  if (!weights.models) {
    weights.models = list_models(weights.set);
  }
  return *weights.models;
}

template <class Handle>
void get_weights(const Handle* model, lanemath_weights** weights) {
  lanemath_weights*& result = dereference(weights, "weights");
  result = new lanemath_weights{save(dereference(model, "model").model.parameters())};
}

}  // namespace

lanemath_status lanemath_weights_model_count(const lanemath_weights* weights, int64_t* count) {
  return guarded(__func__, [&] { dereference(count, "count") = std::ssize(models_of(weights)); });
}

lanemath_status lanemath_weights_model_at(const lanemath_weights* weights, int64_t index,
                                          lanemath_model_info* info) {
  return guarded(__func__, [&] {
    const std::span<const ModelSummary> models = models_of(weights);
    const std::size_t position = count_of(index, "index");
    require(position < models.size(), "index is ", index, "; the set has ", models.size(),
            " recurrent models");
    const ModelSummary& model = models[position];
    write_struct(info, "info",
                 {.struct_size = sizeof *info,
                  .prefix = model.prefix.c_str(),
                  .problem = model.problem.empty() ? nullptr : model.problem.c_str(),
                  .assumed = model.assumed.c_str(),
                  .input_size = static_cast<int64_t>(model.input_size),
                  .hidden_size = static_cast<int64_t>(model.hidden_size),
                  .output_size = static_cast<int64_t>(model.output_size),
                  .num_layers = static_cast<int64_t>(model.num_layers),
                  .cell = static_cast<lanemath_cell>(model.cell),
                  .bidirectional = model.bidirectional});
  });
}

lanemath_status lanemath_model_key(const char* name, int64_t* prefix_size, lanemath_cell* cell) {
  return guarded(__func__, [&] {
    const std::optional<ModelKey> key = as_model_key(&dereference(name, "name"));
    int64_t& size = dereference(prefix_size, "prefix_size");
    dereference(cell, "cell") = static_cast<lanemath_cell>(key ? key->cell : ModelCell::any);
    size = key ? static_cast<int64_t>(key->prefix_size) : -1;
  });
}

lanemath_status lanemath_rnn_get_weights(const lanemath_rnn* model, lanemath_weights** weights) {
  return guarded(__func__, [&] { get_weights(model, weights); });
}

lanemath_status lanemath_sru_get_weights(const lanemath_sru* model, lanemath_weights** weights) {
  return guarded(__func__, [&] { get_weights(model, weights); });
}
