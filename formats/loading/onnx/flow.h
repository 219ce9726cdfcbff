// Where each value of an ONNX model comes from and goes to, through all its subgraphs. Nothing is
// run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/weights/onnx/model.h"
#include "formats/weights/weight_set.h"

namespace lanemath::onnx {

// It ends every refusal of a layer.
inline constexpr const char* kRunItWhole =
    ". Run the whole model instead, with lanemath.Graph in Python, Graph in C# or "
    "lanemath_graph_open in C";

struct Step;

struct Value {
  // What its elements are, however they were rearranged. A value made of several has the last.
  enum class Origin {
    zeros,
    given,    // the model's inputs
    extents,  // the sizes of a tensor
    other,
  };

  Origin origin = Origin::other;
  bool is_constant = false;              // it does not depend on the elements of any input
  bool is_transposed = false;            // since its axes were last changed in any other way
  const StoredTensor* stored = nullptr;  // null if the graph computes it
  const Step* producer = nullptr;        // of which it is the first output
  std::vector<const Step*> consumers{};
};

// A node with its inputs found. Identity nodes are seen through.
struct Step {
  const Node& node;
  std::vector<const Value*> inputs{};  // null for one that is left out
  const Value* output = nullptr;       // the first

  // Whether it is that operator of ONNX's own.
  [[nodiscard]] bool is(std::string_view op_type) const {
    return node.domain.empty() && node.op_type == op_type;
  }

  // These are null or empty if it has none.
  [[nodiscard]] const Value* input(std::size_t index) const {
    return index < inputs.size() ? inputs[index] : nullptr;
  }
  [[nodiscard]] std::string_view input_name(std::size_t index) const {
    return index < inputs.size() ? std::string_view(node.inputs[index]) : "";
  }
  [[nodiscard]] const Attribute* attribute(std::string_view name) const;

  // A short list, such as axes or a shape, in an attribute or in a stored input. Empty for any
  // other.
  [[nodiscard]] std::vector<int64_t> integers(std::string_view name) const;
  [[nodiscard]] std::vector<int64_t> integers_in(std::size_t index) const;

  // The step that gives an input, if it is that operator.
  [[nodiscard]] const Step* before(std::string_view op_type, std::size_t index = 0) const;
};

// It refers to the set, which has a graph and must outlive it.
class Flow {
 public:
  explicit Flow(const WeightSet& weights);
  Flow(const Flow&) = delete;
  Flow& operator=(const Flow&) = delete;

  // In the file's order, with a subgraph's before its node.
  [[nodiscard]] const std::deque<Step>& steps() const { return steps_; }

  // Of ONNX's own operators.
  [[nodiscard]] int64_t opset() const { return opset_; }

 private:
  // Gives the outputs.
  std::vector<const Value*> add_graph(const Graph& graph, Value::Origin of_inputs);
  void add_node(const Node& node);
  Value constant_of(const Node& node);
  Value* define(std::string_view name, Value value);
  Value* look_up(std::string_view name);

  std::deque<Step> steps_;
  std::deque<Value> values_;
  std::deque<StoredTensor> listed_;  // those that Constant nodes give as lists
  std::vector<std::unordered_map<std::string_view, Value*>>
      scopes_;  // a subgraph sees its parents'
  int64_t opset_ = 0;
};

}  // namespace lanemath::onnx
