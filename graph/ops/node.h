// A loaded graph's nodes. Values are numbered across all its subgraphs.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "graph/values/tensor.h"

namespace lanemath::graph {

struct Operator;
struct Node;

using ValueId = uint32_t;
inline constexpr ValueId kNoValue = UINT32_MAX;

// A single value is a list of one.
struct Attribute {
  std::string name;
  Dims integers;
  std::vector<float> floats;
  std::vector<std::string> texts;
  bool is_tensor = false;  // which has become the node's last input
};

struct Body {
  std::string name;  // of the attribute that held it
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::vector<Node> nodes;  // those that the outputs need, in an order in which they can run
};

struct Node {
  std::string name;
  std::string type;  // after its domain and a dot, unless that is ONNX's
  const Operator* op = nullptr;
  int64_t opset = 0;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;  // one that nothing reads is kNoValue
  std::vector<Attribute> attributes;
  std::vector<Body> bodies;
  std::vector<ValueId> captures;  // the values from outside that its bodies read

  bool is_folded = false;              // its outputs are constants of the graph
  std::shared_ptr<const void> packed;  // what its operator made of its weights

  // Constants that it or the next node adds to its result, which show if it can be narrowed.
  std::vector<ValueId> biases;
};

// A bit for each input that is small enough to steer, and one for all other data.
using Sources = uint64_t;
inline constexpr Sources kData = Sources{1} << 63;

// A tensor or a sequence, while a plan is made.
struct Value {
  Tensor tensor;

  // A sequence is the first `length` of these. Appending shares them, so it takes constant time.
  std::shared_ptr<std::vector<Tensor>> items{};
  std::size_t length = 0;

  Sources sources = 0;  // what its elements depend on
};

using ValueRef = std::shared_ptr<const Value>;

}  // namespace lanemath::graph
