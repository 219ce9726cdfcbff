#include "formats/weights/onnx/graph.h"

#include <algorithm>
#include <utility>

#include "formats/weights/stored_types.h"

namespace lanemath::onnx {
namespace {

using Integers = std::vector<int64_t>;

std::string_view input_of(const Node& node, std::size_t index) {
  return index < node.inputs.size() ? std::string_view(node.inputs[index]) : "";
}

Integers integers_of(const Node& node, std::string_view name) {
  const auto found = std::ranges::find(node.attributes, name, &Attribute::name);
  return found == node.attributes.end() ? Integers{} : found->integers;
}

Integers short_integers(const StoredTensor& tensor) {
  Integers values(tensor.dtype == "I64" && tensor.count <= kMaxStoredRank ? tensor.count : 0);
  if (!values.empty()) {
    tensor.source->read(tensor.offset, std::as_writable_bytes(std::span(values)));
  }
  return values;
}

// An LSTM has the most, and ONNX Runtime's quantised one keeps its further inputs after them.
constexpr std::size_t kMostRecurrentInputs = 8;

// Names need not be given, and sibling subgraphs may share them.
std::string unique_name(std::string name, bool numbered, std::set<std::string>& taken) {
  for (; numbered || taken.contains(name); numbered = false) {
    name.append("#").append(std::to_string(taken.size()));
  }
  taken.insert(name);
  return name;
}

bool is_recurrent(const Node& node) {
  const std::string& type = node.op_type;
  return node.domain.empty() ? type == "LSTM" || type == "GRU" || type == "RNN"
                             : type == "DynamicQuantizeLSTM";
}

}  // namespace

void GraphReader::read_graph(const Graph& graph) {
  scopes_.emplace_back();
  for (const ValueInfo& input : graph.inputs) {
    define(input.name, {});
  }
  for (const StoredTensor& tensor : graph.initializers) {
    define(tensor.name,
           {.kind = Value::Kind::stored, .tensor = std::make_shared<const StoredTensor>(tensor)});
    publish(tensor);
  }
  for (const Node& node : graph.nodes) {
    read_node(node);
  }
  scopes_.pop_back();
}

void GraphReader::read_node(const Node& node) {
  for (const Attribute& attribute : node.attributes) {
    for (const Graph& subgraph : attribute.graphs) {
      read_graph(subgraph);
    }
  }
  Value first = follow(node);
  for (const std::string& output : node.outputs) {
    define(output, std::exchange(first, {}));
  }
}

// What the node's first output is.
GraphReader::Value GraphReader::follow(const Node& node) {
  if (is_recurrent(node)) {
    return add_recurrent(node);
  }
  if (!node.domain.empty() || node.outputs.empty()) {
    return {};
  }
  if (node.op_type == "Constant" && !node.attributes.empty() &&
      !node.attributes[0].tensors.empty()) {
    return add_constant(node, node.attributes[0].tensors[0]);
  }
  // PyTorch stores equal weights once, and passes them on through these.
  return node.op_type == "Identity" ? look_up(input_of(node, 0)) : follow_reshaping(node);
}

GraphReader::Value GraphReader::follow_reshaping(const Node& node) const {
  using enum Value::Kind;
  const Value input = look_up(input_of(node, 0));
  if (node.op_type == "Transpose") {
    const Integers order = integers_of(node, "perm");
    if (order == Integers{1, 0, 2}) {
      return {transposed};
    }
    if (order == Integers{0, 2, 1, 3} && input.kind == output) {
      return {directions_last, input.node};
    }
  } else if (node.op_type == "Squeeze" && input.kind == output) {
    // The axes were an attribute until opset 13.
    const Integers axes =
        input_of(node, 1).empty() ? integers_of(node, "axes") : integers_in(input_of(node, 1));
    if (axes == Integers{1} || axes == Integers{-3}) {
      return {merged, input.node};
    }
  } else if (node.op_type == "Reshape" && input.kind == directions_last) {
    if (integers_in(input_of(node, 1)) == Integers{0, 0, -1} &&
        integers_of(node, "allowzero") != Integers{1}) {
      return {merged, input.node};
    }
  }
  return {};
}

// Some exporters keep weights in Constant nodes. The scalars and shapes in the rest are no weights.
GraphReader::Value GraphReader::add_constant(const Node& node, StoredTensor tensor) {
  tensor.name = node.outputs.front();
  const auto stored = std::make_shared<const StoredTensor>(std::move(tensor));
  if (stored->count > 1 && stored->dtype != "I64" && find_stored_type(stored->dtype) != nullptr) {
    publish(*stored);
  }
  return {.kind = Value::Kind::stored, .tensor = stored};
}

GraphReader::Value GraphReader::add_recurrent(const Node& node) {
  if (contents_.nodes.size() == kMaxRecurrentNodes) {
    fail(Failure::bad_file, "the file has more recurrent nodes than the limit of ",
         kMaxRecurrentNodes);
  }
  RecurrentNode& found = contents_.nodes.emplace_back();
  found.name =
      unique_name(node.name.empty() ? node.op_type : node.name, node.name.empty(), node_names_);
  found.op_type = node.op_type;
  for (const Attribute& attribute : node.attributes) {
    found.attributes[attribute.name] = attribute;
  }
  for (std::size_t index = 0; index < kMostRecurrentInputs; ++index) {
    found.inputs.push_back(
        {std::string(input_of(node, index)), look_up(input_of(node, index)).tensor});
  }
  const Value input = look_up(input_of(node, 0));
  if (input.kind == Value::Kind::merged) {
    found.follows = input.node;
  }
  found.input_transposed = input.kind == Value::Kind::transposed;
  return {Value::Kind::output, contents_.nodes.size() - 1};
}

void GraphReader::publish(StoredTensor tensor) {
  tensor.name = unique_name(tensor.name, tensor.name.empty(), tensor_names_);
  contents_.tensors.push_back(std::move(tensor));
}

// An unknown value is kept only where it hides a known one.
void GraphReader::define(const std::string& name, Value value) {
  const bool matters =
      value.kind != Value::Kind::unknown || look_up(name).kind != Value::Kind::unknown;
  if (!name.empty() && matters) {
    scopes_.back()[name] = std::move(value);
  }
}

GraphReader::Value GraphReader::look_up(std::string_view name) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->find(name); found != scope->end()) {
      return found->second;
    }
  }
  return {};
}

Integers GraphReader::integers_in(std::string_view name) const {
  const Value value = look_up(name);
  return value.tensor == nullptr ? Integers{} : short_integers(*value.tensor);
}

}  // namespace lanemath::onnx
