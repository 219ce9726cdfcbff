// What one ONNX node's attributes and inputs say about it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "dispatch/recurrent/rnn/parameters.h"
#include "formats/loading/catalog.h"
#include "formats/loading/onnx/flow.h"

namespace lanemath {

// Numbered as the operators' inputs are.
enum class NodePort : std::size_t { x, w, r, b, sequence_lens, initial_h, initial_c, peepholes };

// An LSTM, GRU or RNN node.
struct RecurrentNode {
  const onnx::Step& step;
  std::string name;  // no other has it
  int64_t opset;

  [[nodiscard]] const std::string& op_type() const { return step.node.op_type; }

  // Null if the node goes without it.
  [[nodiscard]] const onnx::Value* input(NodePort port) const {
    return step.input(static_cast<std::size_t>(port));
  }
};

// Refuses an input that the node lacks, or that the graph computes.
StoredTensor stored_input(const RecurrentNode& node, NodePort port);

ModelCell cell_of_node(const RecurrentNode& node);

// As a model of one layer, without a prefix. What the cells cannot do is refused by name.
RnnConfig configure_node(const RecurrentNode& node);

}  // namespace lanemath
