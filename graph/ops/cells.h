// An LSTM, GRU or RNN node, and the two ways to plan one.
#pragma once

#include <optional>

#include "dispatch/recurrent/rnn/model.h"
#include "graph/ops/call.h"

namespace lanemath::graph {

// A node's inputs.
enum RecurrentPort : std::size_t { kX, kW, kR, kBias, kLengths, kFirstH, kFirstC, kPeepholes };

// The floats that it learned, with ONNX's shapes and order of gates.
struct CellWeights {
  View w;
  View r;
  std::optional<View> bias;
  std::optional<View> peepholes;
};

// x is [step][batch][input], the states [direction][batch][unit], and y
// [step][batch][direction][unit].
struct CellInputs {
  View x;
  std::optional<View> h;
  std::optional<View> c;
  std::optional<View> lengths;
};

struct CellOutputs {
  View y;
  View h;
  View c;
};

// For the usual activations, and weights that are constant and finite. It runs on the recurrent
// stack.
RnnParameters stack_parameters(Builder& builder, const RnnConfig& config,
                               const CellWeights& weights);
CellOutputs plan_on_stack(Call& call, const std::shared_ptr<const RnnModel>& model,
                          const CellInputs& inputs);

// For any node, as a loop of products and maps.
CellOutputs plan_spelled_out(Call& call, const RnnConfig& config, const CellWeights& weights,
                             const CellInputs& inputs);

// In lower case, for each direction in turn.
std::vector<std::string> activations_of(Call& call, const RnnConfig& config);
std::vector<std::string> default_activations(const RnnConfig& config);

}  // namespace lanemath::graph
