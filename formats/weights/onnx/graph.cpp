#include "formats/weights/onnx/graph.h"

#include <algorithm>
#include <utility>

namespace lanemath::onnx {
namespace {

using Integers = std::vector<int64_t>;

enum class GraphTag : uint32_t { node = 1, initializer = 5, input = 11 };
constexpr uint32_t kFunctionNodeTag = 7;
constexpr uint32_t kInputNameTag = 1;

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
  return is_standard_domain(node.domain) ? type == "LSTM" || type == "GRU" || type == "RNN"
                                         : type == "DynamicQuantizeLSTM";
}

}  // namespace

// The initializers go first, as a file may have them after the nodes.
void GraphReader::read_graph(Range message) {
  scopes_.emplace_back();
  wire_.require_within(scopes_.size(), kMaxGraphDepth, "levels of subgraphs");
  wire_.for_each_field(message, [&](const Field& field) {
    if (GraphTag{field.tag} == GraphTag::initializer) {
      const auto tensor =
          std::make_shared<const StoredTensor>(tensors_.decode(wire_.message(field)));
      define(tensor->name, {.kind = Value::Kind::stored, .tensor = tensor});
      publish(*tensor);
    } else if (GraphTag{field.tag} == GraphTag::input) {
      wire_.for_each_field(wire_.message(field), [&](const Field& part) {
        if (part.tag == kInputNameTag && !scopes_.back().contains(wire_.text(part))) {
          define(wire_.text(part), {});
        }
      });
    }
  });
  read_nodes(message, static_cast<uint32_t>(GraphTag::node));
  scopes_.pop_back();
}

void GraphReader::read_function(Range message) {
  scopes_.emplace_back();
  read_nodes(message, kFunctionNodeTag);
  scopes_.pop_back();
}

void GraphReader::read_nodes(Range message, uint32_t tag) {
  wire_.for_each_field(message, [&](const Field& field) {
    if (field.tag == tag) {
      read_node(decode_node(wire_, wire_.message(field)));
    }
  });
}

void GraphReader::read_node(const Node& node) {
  for (const Range subgraph : node.subgraphs) {
    read_graph(subgraph);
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
  if (!is_standard_domain(node.domain) || node.outputs.empty()) {
    return {};
  }
  if (node.op_type == "Constant" && node.tensor) {
    return add_constant(node, *node.tensor);
  }
  // PyTorch stores equal weights once, and passes them on through these.
  return node.op_type == "Identity" ? look_up(node.input(0)) : follow_reshaping(node);
}

GraphReader::Value GraphReader::follow_reshaping(const Node& node) const {
  using enum Value::Kind;
  const Value input = look_up(node.input(0));
  if (node.op_type == "Transpose") {
    const Integers order = node.integers("perm");
    if (order == Integers{1, 0, 2}) {
      return {transposed};
    }
    if (order == Integers{0, 2, 1, 3} && input.kind == output) {
      return {directions_last, input.node};
    }
  } else if (node.op_type == "Squeeze" && input.kind == output) {
    // The axes were an attribute until opset 13.
    const Integers axes =
        node.input(1).empty() ? node.integers("axes") : integers_in(node.input(1));
    if (axes == Integers{1} || axes == Integers{-3}) {
      return {merged, input.node};
    }
  } else if (node.op_type == "Reshape" && input.kind == directions_last) {
    if (integers_in(node.input(1)) == Integers{0, 0, -1} &&
        node.integers("allowzero") != Integers{1}) {
      return {merged, input.node};
    }
  }
  return {};
}

// Some exporters keep weights in Constant nodes. The scalars and shapes in the rest are no weights.
GraphReader::Value GraphReader::add_constant(const Node& node, Range tensor) {
  const auto stored =
      std::make_shared<const StoredTensor>(tensors_.decode(tensor, node.outputs.front()));
  if (stored->count > 1 && stored->dtype != "I64" && stored->source != nullptr) {
    publish(*stored);
  }
  return {.kind = Value::Kind::stored, .tensor = stored};
}

GraphReader::Value GraphReader::add_recurrent(const Node& node) {
  wire_.require_within(contents_.nodes.size() + 1, kMaxRecurrentNodes, "recurrent nodes");
  RecurrentNode& found = contents_.nodes.emplace_back();
  found.name =
      unique_name(node.name.empty() ? node.op_type : node.name, node.name.empty(), node_names_);
  found.op_type = node.op_type;
  found.attributes = node.attributes;
  for (std::size_t index = 0; index < kMostRecurrentInputs; ++index) {
    found.inputs.push_back({std::string(node.input(index)), look_up(node.input(index)).tensor});
  }
  const Value input = look_up(node.input(0));
  if (input.kind == Value::Kind::merged) {
    found.follows = input.node;
  }
  found.input_transposed = input.kind == Value::Kind::transposed;
  return {Value::Kind::output, contents_.nodes.size() - 1};
}

void GraphReader::publish(StoredTensor tensor) {
  tensor.name = unique_name(tensor.name, tensor.name.empty(), tensor_names_);
  contents_.tensors.push_back(std::move(tensor));
  wire_.require_within(contents_.tensors.size(), kMaxNames, "tensors");
}

// An unknown value is kept only where it hides a known one.
void GraphReader::define(const std::string& name, Value value) {
  const bool matters =
      value.kind != Value::Kind::unknown || look_up(name).kind != Value::Kind::unknown;
  if (!name.empty() && matters) {
    scopes_.back()[name] = std::move(value);
    wire_.require_within(++defined_, kMaxNames, "tensors and constants");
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
