// What one ONNX node's attributes and inputs say about it.
#pragma once

#include <cstddef>

#include "dispatch/recurrent/rnn/parameters.h"
#include "formats/loading/catalog.h"
#include "formats/weights/onnx/recurrent_node.h"

namespace lanemath {

// Numbered as the operators' inputs are.
enum class NodePort : std::size_t { w = 1, r = 2, b = 3, peepholes = 7 };

inline const onnx::NodeInput& input_at(const onnx::RecurrentNode& node, NodePort port) {
  return node.inputs.at(static_cast<std::size_t>(port));
}

// Refuses an input that the node lacks, or that the graph computes.
const StoredTensor& stored_input(const onnx::RecurrentNode& node, NodePort port);

ModelCell cell_of_node(const onnx::RecurrentNode& node);

// As a model of one layer, without a prefix. What the cells cannot do is refused by name.
RnnConfig configure_node(const onnx::RecurrentNode& node);

}  // namespace lanemath
