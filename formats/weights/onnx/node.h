// ONNX's NodeProto.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/weights/onnx/recurrent_node.h"
#include "formats/weights/onnx/wire.h"

namespace lanemath::onnx {

// Of a node's inputs, outputs, attributes and subgraphs each. An unrolled loop may join thousands
// of steps in one Concat.
inline constexpr std::size_t kMaxNodeParts = 100'000;

struct Node {
  std::string name;
  std::string op_type;
  std::string domain;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Attributes attributes;
  std::optional<Range> tensor;  // an attribute's TensorProto, which is a Constant's value
  std::vector<Range> subgraphs;

  // These are empty if it has none.
  [[nodiscard]] std::string_view input(std::size_t index) const {
    return index < inputs.size() ? std::string_view(inputs[index]) : "";
  }
  [[nodiscard]] std::vector<int64_t> integers(std::string_view attribute) const;
};

Node decode_node(Wire& wire, Range message);

inline bool is_standard_domain(std::string_view domain) {
  return domain.empty() || domain == "ai.onnx";
}

}  // namespace lanemath::onnx
