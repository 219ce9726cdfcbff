#include <algorithm>

#include "dispatch/recurrent/run.h"
#include "dispatch/runtime/thread_count.h"
#include "graph/ops/cells.h"

namespace lanemath::graph {
namespace {

// Where ONNX keeps each of PyTorch's gates. It has an LSTM's as i, o, f, g and a GRU's as z, r, n.
Dims gate_order(RnnCell cell) {
  if (cell == RnnCell::rnn) {
    return {0};
  }
  return cell == RnnCell::lstm ? Dims{0, 2, 3, 1} : Dims{1, 0, 2};
}

// Copies the equal blocks of a row-major constant in that order.
void copy_blocks(const View& from, const Dims& order, float* to) {
  const int64_t size = from.count() / std::ssize(order);
  for (const int64_t block : order) {
    to = std::copy_n(from.data<float>() + block * size, size, to);
  }
}

}  // namespace

RnnParameters stack_parameters(Builder& builder, const RnnConfig& config,
                               const CellWeights& weights) {
  const Dims gates = gate_order(config.cell);
  RnnParameters parameters{config, {}};
  for (int64_t d = 0; d < weights.w.shape[0]; ++d) {
    const auto matrix = [&](const View& all) {
      const View rows = builder.row_major(all.at(0, d), Type::float32);
      return WeightMatrix{static_cast<std::size_t>(rows.shape[1]),
                          static_cast<std::size_t>(rows.shape[0]), true,
                          [=](float* values) { copy_blocks(rows, gates, values); }};
    };
    const auto vector = [&](const View& row, const Dims& order) {
      std::vector<float> values(static_cast<std::size_t>(row.count()));
      copy_blocks(builder.row_major(row, Type::float32), order, values.data());
      return values;
    };
    RnnDirectionParameters& direction = parameters.directions.emplace_back();
    direction.weight_ih = matrix(weights.w);
    direction.weight_hh = matrix(weights.r);
    if (const int64_t count = weights.w.shape[1]; weights.bias) {
      direction.bias_ih = vector(weights.bias->at(0, d).sliced(0, 0, count), gates);
      direction.bias_hh = vector(weights.bias->at(0, d).sliced(0, count, count), gates);
    }
    if (weights.peepholes) {
      direction.peepholes = vector(weights.peepholes->at(0, d), {0, 2, 1});  // from i, o, f
    }
  }
  return parameters;
}

CellOutputs plan_on_stack(Call& call, const std::shared_ptr<const RnnModel>& model,
                          const CellInputs& inputs) {
  Builder& builder = call.builder;
  const RnnConfig& config = model->config();
  const int64_t steps = inputs.x.shape[0];
  const int64_t batch = inputs.x.shape[1];
  const auto directions = static_cast<int64_t>(config.directions());
  const auto units = static_cast<int64_t>(config.hidden_size);
  const RecurrentPlan plan(*model, static_cast<std::size_t>(steps),
                           static_cast<std::size_t>(batch));
  const std::size_t bytes =
      plan.workspace_bytes(std::min(call.planner.threads, threads_worth(plan.microseconds())));

  const View none = builder.allocate(Type::float32, {0}, true);
  const auto dense = [&](const std::optional<View>& view) {
    return view ? builder.row_major(*view, view->type()) : none;
  };
  const std::vector<View> arguments{dense(inputs.x), dense(inputs.h), dense(inputs.c),
                                    dense(inputs.lengths)};
  const bool is_constant = all_constant(arguments);
  const bool is_lstm = config.cell == RnnCell::lstm;
  CellOutputs outputs{
      builder.allocate(Type::float32, {steps, batch, directions, units}, is_constant),
      builder.allocate(Type::float32, {directions, batch, units}, is_constant),
      builder.allocate(Type::float32, {directions, batch, is_lstm ? units : 0}, is_constant)};
  const View room = builder.allocate(
      Type::float32, {static_cast<int64_t>(divide_up(bytes, sizeof(float)))}, is_constant);

  const auto run = [=, has_h = inputs.h.has_value(), has_c = inputs.c.has_value(),
                    has_lengths = inputs.lengths.has_value(), wants_h = call.wants(1),
                    wants_c = call.wants(2),
                    kept = model](void* const* operands, Range, std::size_t threads) {
    const auto floats = [&](std::size_t i, bool is_there) {
      return is_there ? static_cast<float*>(operands[i]) : nullptr;
    };
    const RecurrentCall arrays{
        .steps = static_cast<std::size_t>(steps),
        .batch = static_cast<std::size_t>(batch),
        .x = floats(4, true),
        .y = floats(0, true),
        .h = {floats(5, has_h), floats(1, wants_h)},
        .c = {floats(6, has_c), floats(2, wants_c)},
        .padding = nullptr,
        .lengths = has_lengths ? static_cast<const int64_t*>(operands[7]) : nullptr,
        .restart = nullptr,
        .realtime = threads == 1};
    auto* workspace = static_cast<std::byte*>(operands[3]);
    if (threads == 1 || plan.microseconds() < 2 * kLeastShare) {
      plan.run_alone(arrays, workspace);
    } else {
      Team team(plan.microseconds(), threads);
      plan.run(arrays, team, {workspace, bytes});
    }
  };
  const int64_t weights =
      directions * static_cast<int64_t>(config.gates()) * units * (inputs.x.shape[2] + units);
  if (batch > 0) {
    builder.emit({.name = "recurrent",
                  .run = run,
                  .multiply_adds = steps * batch * weights,
                  .weight_bytes = static_cast<int64_t>(model->shape().packed_bytes)},
                 {outputs.y, outputs.h, outputs.c, room}, arguments);
  }
  return outputs;
}

}  // namespace lanemath::graph
