// The calls of sru_model.h. They need Catch2, which a program that only builds models does without.
#include "tests/support/guarded_array.h"
#include "tests/support/outcome.h"
#include "tests/support/sru_model.h"

namespace lanemath::test {

lanemath_status try_create_sru(const Weights& weights, const char* arguments, const char* prefix) {
  const lanemath_sru_options options{sizeof options, prefix, arguments, LANEMATH_PRECISION_F32, 0};
  lanemath_sru* model = nullptr;
  const lanemath_status status = lanemath_sru_create(weights.get(), &options, &model);
  lanemath_sru_destroy(model);
  return status;
}

Sru create_sru(const Weights& weights, const char* arguments, const char* prefix,
               lanemath_precision precision) {
  const lanemath_sru_options options{sizeof options, prefix, arguments, precision, 0};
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

SruOutputs run_sru(const Sru& model, const SruInputs& inputs, int64_t workspace_bytes) {
  const lanemath_sru_config config = config_of(model);
  const auto state_size = static_cast<std::size_t>(inputs.batch * config.output_size);
  const GuardedArray x(inputs.x);
  const GuardedArray c0(inputs.c0);
  const GuardedArray mask_pad(inputs.mask_pad);
  const GuardedArray h(std::vector(inputs.steps * state_size, kNan));
  const GuardedArray c(std::vector(config.num_layers * state_size, kNan));
  // Starting just past a cache line loses the most to alignment.
  const GuardedBytes workspace(workspace_bytes, false, 1);

  const lanemath_sru_io io{.struct_size = sizeof io,
                           .steps = inputs.steps,
                           .batch = inputs.batch,
                           .x = x.data(),
                           .c0 = inputs.c0.empty() ? nullptr : c0.data(),
                           .mask_pad = inputs.mask_pad.empty() ? nullptr : mask_pad.data(),
                           .h = h.data(),
                           .c = c.data(),
                           .workspace = workspace_bytes == 0 ? nullptr : workspace.data(),
                           .workspace_bytes = workspace_bytes};
  must_succeed(lanemath_sru_run(model.get(), &io));
  if (!same_bits(x.values(), inputs.x) || !same_bits(c0.values(), inputs.c0)) {
    FAIL("the run changed its inputs");
  }
  return {h.values(), c.values()};
}

}  // namespace lanemath::test
