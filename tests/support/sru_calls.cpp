// The calls of sru_model.h. They need Catch2, which a program that only builds models does without.
#include "tests/support/outcome.h"
#include "tests/support/sru_model.h"

namespace lanemath::test {
namespace {

// It borrows the model.
Recurrent view_of(const Sru& model) {
  const lanemath_sru_config config = config_of(model);
  const auto call = [&model](const lanemath_rnn_io& common) {
    const lanemath_sru_io io{.struct_size = sizeof io,
                             .steps = common.steps,
                             .batch = common.batch,
                             .x = common.x,
                             .c0 = common.c0,
                             .mask_pad = common.mask_pad,
                             .h = common.y,
                             .c = common.c,
                             .workspace = common.workspace,
                             .workspace_bytes = common.workspace_bytes,
                             .lengths = common.lengths,
                             .restart = common.restart,
                             .realtime = common.realtime,
                             .reserved = common.reserved};
    return lanemath_sru_run(model.get(), &io);
  };
  return {.input_size = static_cast<int>(config.input_size),
          .output_size = static_cast<int>(config.output_size),
          .states = static_cast<int>(config.num_layers),
          .c_size = static_cast<int>(config.output_size),
          .batch_first = config.batch_first != 0,
          .runs_forward = config.bidirectional == 0,
          .call = call};
}

}  // namespace

lanemath_status try_create_sru(const Weights& weights, const char* arguments, const char* prefix) {
  const std::string json = assuming_defaults(arguments);
  const lanemath_sru_options options{sizeof options, prefix, json.c_str(), LANEMATH_PRECISION_F32,
                                     0};
  lanemath_sru* model = nullptr;
  const lanemath_status status = lanemath_sru_create(weights.get(), &options, &model);
  lanemath_sru_destroy(model);
  return status;
}

Sru create_sru(const Weights& weights, const char* arguments, const char* prefix,
               lanemath_precision precision) {
  const std::string json = assuming_defaults(arguments);
  const lanemath_sru_options options{sizeof options, prefix, json.c_str(), precision, 0};
  lanemath_sru* model = nullptr;
  must_succeed(lanemath_sru_create(weights.get(), &options, &model));
  return Sru(model);
}

Sru create_sru(const SruSpec& spec, const StateDict& tensors, lanemath_precision precision) {
  return create_sru(weights_of(tensors), spec.arguments().c_str(), nullptr, precision);
}

lanemath_sru_config config_of(const Sru& model) {
  lanemath_sru_config config{};
  config.struct_size = sizeof config;
  must_succeed(lanemath_sru_get_config(model.get(), &config));
  return config;
}

int64_t workspace_size(const Sru& model, int64_t steps, int64_t batch) {
  int64_t bytes = 0;
  must_succeed(lanemath_sru_workspace_size(model.get(), steps, batch, &bytes));
  return bytes;
}

Recurrent recurrent(const SruSpec& spec, const StateDict& tensors, lanemath_precision precision) {
  const auto owner = std::make_shared<Sru>(create_sru(spec, tensors, precision));
  Recurrent model = view_of(*owner);
  model.description = "SRU, precision " + std::to_string(precision) + ", " + spec.arguments();
  model.workspace_size = [owner](int64_t steps, int64_t batch) {
    return workspace_size(*owner, steps, batch);
  };
  return model;
}

SruOutputs run_sru(const Sru& model, const SruInputs& inputs) {
  const RecurrentOutputs outputs = run(view_of(model), inputs);
  return {outputs.y, outputs.c};
}

}  // namespace lanemath::test
