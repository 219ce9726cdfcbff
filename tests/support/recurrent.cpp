#include "tests/support/recurrent.h"

#include "tests/support/outcome.h"

namespace lanemath::test {
namespace {

// From [outer][inner][width] to [inner][outer][width], if the model is batch_first.
template <class T>
std::vector<T> swapped(const Recurrent& model, const std::vector<T>& values, std::size_t outer,
                       std::size_t inner) {
  if (!model.batch_first || values.empty()) {
    return values;
  }
  const std::size_t width = values.size() / (outer * inner);
  std::vector<T> result(values.size());
  for (std::size_t row = 0; row < outer * inner; ++row) {
    std::copy_n(&values[row * width], width, &result[(row % inner * outer + row / inner) * width]);
  }
  return result;
}

template <class T>
T* unless_empty(const GuardedArray<T>& array) {
  return array.size() == 0 ? nullptr : array.data();
}

}  // namespace

RecurrentInputs random_inputs(const Recurrent& model, int steps, int batch, Random& random) {
  const auto sequences = static_cast<std::size_t>(batch);
  return {.steps = steps,
          .batch = batch,
          .x = random.values(steps * sequences * model.input_size),
          .h0 = random.values(model.states * sequences * model.h_size),
          .c0 = random.values(model.states * sequences * model.c_size)};
}

RecurrentOutputs run(const Recurrent& model, const RecurrentInputs& inputs, RunOptions options) {
  const std::size_t steps = inputs.steps;
  const std::size_t batch = inputs.batch;
  const auto output = [&](const std::vector<float>& initial, std::size_t count) {
    return GuardedArray(options.in_place && !initial.empty() ? initial : std::vector(count, kNan),
                        options.placement);
  };
  const std::vector<float> given_x = swapped(model, inputs.x, steps, batch);
  const GuardedArray x(given_x, options.placement);
  const GuardedArray h0(inputs.h0, options.placement);
  const GuardedArray c0(inputs.c0, options.placement);
  const GuardedArray mask_pad(swapped(model, inputs.mask_pad, steps, batch), options.placement);
  const GuardedArray lengths(inputs.lengths, options.placement);
  const GuardedArray restart(inputs.restart, options.placement);
  const GuardedArray y = output({}, steps * batch * model.output_size);
  const GuardedArray h = output(inputs.h0, model.states * batch * model.h_size);
  const GuardedArray c = output(inputs.c0, model.states * batch * model.c_size);
  // Starting just past a cache line loses the most to alignment.
  const GuardedBytes workspace(options.workspace_bytes, false, 1);

  must_succeed(model.call({.struct_size = sizeof(lanemath_rnn_io),
                           .steps = inputs.steps,
                           .batch = inputs.batch,
                           .x = x.data(),
                           .h0 = unless_empty(options.in_place ? h : h0),
                           .c0 = unless_empty(options.in_place ? c : c0),
                           .mask_pad = unless_empty(mask_pad),
                           .lengths = unless_empty(lengths),
                           .restart = unless_empty(restart),
                           .y = y.data(),
                           .h = unless_empty(h),
                           .c = unless_empty(c),
                           .workspace = options.workspace_bytes == 0 ? nullptr : workspace.data(),
                           .workspace_bytes = options.workspace_bytes,
                           .realtime = options.realtime ? 1 : 0,
                           .reserved = 0}));
  if (!same_bits({x.values(), h0.values(), c0.values()}, {given_x, inputs.h0, inputs.c0})) {
    FAIL("the run changed its inputs");
  }
  return {swapped(model, y.values(), batch, steps), h.values(), c.values()};
}

}  // namespace lanemath::test
