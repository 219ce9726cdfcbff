// What the tests of loading ask of a set and of the models made from it.
#pragma once

#include <lanemath/models.h>

#include <string>
#include <vector>

#include "tests/support/checkpoint_checks.h"
#include "tests/support/rnn_model.h"

namespace lanemath::test {

struct Request {
  const char* prefix = nullptr;
  const char* arguments = nullptr;
  lanemath_cell cell = LANEMATH_CELL_ANY;
  lanemath_precision precision = LANEMATH_PRECISION_F32;
};

inline lanemath_status try_load(const Weights& weights, Request request = {},
                                Rnn* model = nullptr) {
  const std::string arguments = assuming_defaults(request.arguments);
  const lanemath_rnn_options options{sizeof options, request.prefix, arguments.c_str(),
                                     request.precision, request.cell};
  lanemath_rnn* handle = nullptr;
  const lanemath_status status = lanemath_rnn_create(weights.get(), &options, &handle);
  const Rnn owner(handle, lanemath_rnn_destroy);
  if (model != nullptr) {
    *model = owner;
  }
  return status;
}

inline Rnn load(const Weights& weights, Request request = {}) {
  Rnn model;
  must_succeed(try_load(weights, request, &model));
  return model;
}

inline Weights saved(const Rnn& model) {
  lanemath_weights* weights = nullptr;
  must_succeed(lanemath_rnn_get_weights(model.get(), &weights));
  return Weights(weights);
}

// The set has these tensors and no others.
inline void check_holds(const Weights& weights, const StateDict& tensors) {
  std::string names;
  for (const auto& [name, tensor] : tensors) {
    CAPTURE(name);
    const lanemath_tensor_info info = info_of(weights, name.c_str());
    CHECK(std::vector(info.shape, info.shape + info.rank) == tensor.shape);
    CHECK(same_bits(values_of(weights, name.c_str()), tensor.values));
    names.append(name).append(" ");
  }
  CHECK(names_of(weights) == names);
}

inline std::vector<lanemath_model_info> models_in(const Weights& weights) {
  int64_t count = 0;
  must_succeed(lanemath_weights_model_count(weights.get(), &count));
  std::vector<lanemath_model_info> models(count);
  for (int64_t index = 0; index < count; ++index) {
    models[index].struct_size = sizeof models[index];
    must_succeed(lanemath_weights_model_at(weights.get(), index, &models[index]));
  }
  return models;
}

// With a space after each.
inline std::string prefixes_in(const Weights& weights) {
  std::string prefixes;
  for (const lanemath_model_info& model : models_in(weights)) {
    prefixes.append(model.prefix).append(" ");
  }
  return prefixes;
}

}  // namespace lanemath::test
