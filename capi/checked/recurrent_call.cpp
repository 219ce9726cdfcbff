#include "capi/checked/recurrent_call.h"

#include <array>

#include "capi/arguments.h"
#include "capi/checked/workspace.h"
#include "dispatch/recurrent/run.h"

namespace lanemath {
namespace {

template <class T, class... Extents>
NamedBytes optional_array(const char* name, const T* array, Extents... extents) {
  return array == nullptr ? NamedBytes{name, nullptr, 0} : checked_array(name, array, extents...);
}

// Whether a state is written back in the layout that it came in, so that one array can serve.
bool can_stream(const StackShape& shape, const StateShape& state) {
  return shape.directions == 1 || state.arrives_joined == state.leaves_joined;
}

void check_arrays(const StackShape& shape, const RecurrentCall& call, NamedBytes workspace,
                  const char* y_name) {
  const size_t states = shape.layers * shape.directions;
  const auto state = [&](const char* name, const float* array, const StateShape& kind) {
    require(array == nullptr || kind.width != 0, name, " is given, but only an LSTM has it");
    return optional_array(name, array, states, call.batch, kind.width);
  };
  const NamedBytes x = checked_array("x", call.x, call.steps, call.batch, shape.input_size);
  const NamedBytes y = checked_array(y_name, call.y, call.steps, call.batch, shape.output_size);
  NamedBytes h0 = state("h0", call.h.initial, shape.h);
  NamedBytes c0 = state("c0", call.c.initial, shape.c);
  const std::array outputs{y, state("c", call.c.last, shape.c), state("h", call.h.last, shape.h),
                           workspace};
  // An input that is its own output is checked as that output.
  if (call.h.initial == call.h.last && can_stream(shape, shape.h)) {
    h0.size = 0;
  }
  if (call.c.initial == call.c.last && can_stream(shape, shape.c)) {
    c0.size = 0;
  }
  const std::array inputs{x,
                          h0,
                          c0,
                          optional_array("mask_pad", call.padding, call.steps, call.batch),
                          optional_array("lengths", call.lengths, call.batch),
                          optional_array("restart", call.restart, call.batch)};

  for (const NamedBytes& input : inputs) {
    for (size_t i = 0; input.size != 0 && i < outputs.size(); ++i) {
      require_apart(outputs[i], input);
    }
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    for (size_t j = i + 1; j < outputs.size(); ++j) {
      require_apart(outputs[i], outputs[j]);
    }
  }
}

void check_lengths(const lanemath_rnn_io& io) {
  require(io.mask_pad == nullptr, "both mask_pad and lengths are given; expected one of them");
  for (int64_t i = 0; i < io.batch; ++i) {
    require(io.lengths[i] >= 0 && io.lengths[i] <= io.steps, "lengths[", i, "] is ", io.lengths[i],
            "; expected 0 to ", io.steps, ", the number of steps");
  }
}

}  // namespace

void check_and_run(const RecurrentModel& model, const lanemath_rnn_io& io, const char* y_name) {
  const std::span<std::byte> workspace = checked_workspace(io);
  const RecurrentCall call{.steps = count_of(io.steps, "steps"),
                           .batch = count_of(io.batch, "batch"),
                           .x = io.x,
                           .y = io.y,
                           .h = {io.h0, io.h},
                           .c = {io.c0, io.c},
                           .padding = io.mask_pad,
                           .lengths = io.lengths,
                           .restart = io.restart,
                           .realtime = io.realtime != 0};
  check_arrays(model.shape(), call, {"workspace", workspace.data(), workspace.size()}, y_name);
  if (io.lengths != nullptr) {
    check_lengths(io);
  }
  run_model(model, call, workspace);
}

int64_t checked_workspace_bytes(const RecurrentModel& model, int64_t steps, int64_t batch) {
  checked_product("steps * batch", count_of(steps, "steps"), count_of(batch, "batch"));
  return static_cast<int64_t>(workspace_bytes(model, steps, batch));
}

}  // namespace lanemath
