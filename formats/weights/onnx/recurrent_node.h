// An LSTM, GRU or RNN node of an ONNX graph, as the file has it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/weights/onnx/model.h"
#include "formats/weights/stored_tensor.h"

namespace lanemath::onnx {

using Attributes = std::map<std::string, Attribute, std::less<>>;

struct NodeInput {
  std::string name;                            // empty if the node goes without it
  std::shared_ptr<const StoredTensor> stored;  // null if the graph computes it
};

struct RecurrentNode {
  std::string name;  // no other has it; one that had none, or another's, ends in '#' and a number
  std::string op_type;
  int64_t opset = 0;
  Attributes attributes;
  std::vector<NodeInput> inputs;

  // The index of an earlier node whose output is this one's input, with only its directions merged.
  std::optional<std::size_t> follows;

  // Its input's first two axes were just swapped, which is how PyTorch exports batch_first.
  bool input_transposed = false;
};

}  // namespace lanemath::onnx
