// ONNX's LSTM, GRU and RNN nodes as models. A node is one layer.
#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/loading/graph_layers.h"
#include "formats/loading/onnx/node_config.h"
#include "formats/loading/tensors.h"
#include "formats/weights/onnx/onnx.h"
#include "formats/weights/stored_types.h"

namespace lanemath {
namespace {

using onnx::Step;
using BlockOrder = std::vector<std::size_t>;
using Integers = std::vector<int64_t>;

constexpr std::size_t kMaxRecurrentNodes = 20'000;

// Where ONNX keeps each of PyTorch's gates. It has an LSTM's as i, o, f, g and a GRU's as z, r, n.
BlockOrder gate_order(RnnCell cell) {
  if (cell == RnnCell::rnn) {
    return {0};
  }
  return cell == RnnCell::lstm ? BlockOrder{0, 2, 3, 1} : BlockOrder{1, 0, 2};
}

// Reads part `part` of a dense tensor, which is blocks of `size` elements, in the given order.
void read_blocks(const StoredTensor& tensor, std::size_t part, const BlockOrder& order,
                 std::size_t size, float* values) {
  StoredTensor block = tensor;
  block.set_shape({static_cast<int64_t>(size)});
  for (const std::size_t index : order) {
    const std::size_t first = (part * order.size() + index) * size;
    block.offset = tensor.offset + first * find_stored_type(tensor.dtype)->size;
    block.read(values);
    require_finite(tensor, {values, size}, first);
    values += size;
  }
}

RnnDirectionParameters read_node_direction(TensorReader& tensors, const RecurrentNode& node,
                                           const RnnConfig& config, std::size_t direction,
                                           std::size_t inputs) {
  const std::size_t units = config.hidden_size;
  const std::size_t rows = config.gates() * units;
  const BlockOrder gates = gate_order(config.cell);
  const auto matrix = [&](NodePort port, std::size_t columns) {
    const StoredTensor tensor = stored_input(node, port);
    tensors.take(tensor, {{config.directions()}, {rows}, {columns}});
    return WeightMatrix{columns, rows, true,
                        [tensor, direction, gates, size = units * columns](float* values) {
                          read_blocks(tensor, direction, gates, size, values);
                        }};
  };
  // A direction's row of the tensor has `parts` such vectors.
  const auto vector = [&](NodePort port, std::size_t parts, std::size_t part,
                          const BlockOrder& order) {
    std::vector<float> values(order.size() * units);
    const StoredTensor tensor = stored_input(node, port);
    tensors.take(tensor, {{config.directions()}, {parts * values.size()}});
    read_blocks(tensor, direction * parts + part, order, units, values.data());
    return values;
  };

  RnnDirectionParameters parameters;
  parameters.weight_ih = matrix(NodePort::w, inputs);
  parameters.weight_hh = matrix(NodePort::r, units);
  if (config.bias) {
    parameters.bias_ih = vector(NodePort::b, 2, 0, gates);
    parameters.bias_hh = vector(NodePort::b, 2, 1, gates);
  }
  if (config.peepholes) {
    parameters.peepholes = vector(NodePort::peepholes, 1, 0, {0, 2, 1});  // from i, o, f
  }
  return parameters;
}

// Null for a node that cannot be loaded.
std::optional<RnnConfig> try_to_configure(const RecurrentNode& node) {
  try {
    return configure_node(node);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// A node that cannot be loaded counts as alike, so that its stack is refused for the true cause.
bool can_stack(const RecurrentNode& lower, const RecurrentNode& upper) {
  if (lower.op_type() != upper.op_type()) {
    return false;
  }
  const std::optional<RnnConfig> first = try_to_configure(lower);
  const std::optional<RnnConfig> second = try_to_configure(upper);
  if (!first || !second) {
    return true;
  }
  const auto kind = [](const RnnConfig& c) {
    return std::tie(c.hidden_size, c.bias, c.bidirectional, c.reverse, c.relu,
                    c.linear_before_reset, c.peepholes);
  };
  // With layout=1 the axes are others, and the same reshaping merges no directions.
  return kind(*first) == kind(*second) &&
         lower.input(NodePort::sequence_lens) == upper.input(NodePort::sequence_lens) &&
         !first->batch_first && !second->batch_first;
}

bool is_recurrent(const Step& step) {
  return step.is("LSTM") || step.is("GRU") || step.is("RNN") ||
         step.node.op_type == "DynamicQuantizeLSTM";
}

// The step whose output [T][D][N][H] is this one's input [T][N][D * H], merged as PyTorch does it.
const Step* lower_layer_of(const Step& step) {
  const Step* merging = nullptr;
  if (const Step* squeeze = step.before("Squeeze")) {
    // The axes were an attribute until opset 13.
    const Integers axes =
        squeeze->input(1) == nullptr ? squeeze->integers("axes") : squeeze->integers_in(1);
    merging = axes == Integers{1} || axes == Integers{-3} ? squeeze : nullptr;
  } else if (const Step* reshape = step.before("Reshape")) {
    const Step* transpose = reshape->before("Transpose");
    const bool merges = transpose != nullptr &&
                        transpose->integers("perm") == Integers{0, 2, 1, 3} &&
                        reshape->integers_in(1) == Integers{0, 0, -1} &&
                        reshape->integers("allowzero") != Integers{1};
    merging = merges ? transpose : nullptr;
  }
  return merging == nullptr || merging->input(0) == nullptr ? nullptr : merging->input(0)->producer;
}

std::vector<RecurrentNode> find_nodes(const onnx::Flow& flow) {
  std::vector<RecurrentNode> nodes;
  std::set<std::string> names;
  for (const Step& step : flow.steps()) {
    if (is_recurrent(step)) {
      const bool is_unnamed = step.node.name.empty();
      nodes.push_back(
          {step, unique_name(is_unnamed ? step.node.op_type : step.node.name, is_unnamed, names),
           flow.opset()});
    }
    if (nodes.size() > kMaxRecurrentNodes) {
      fail(Failure::bad_file, "the ONNX file has more recurrent nodes than the limit of ",
           kMaxRecurrentNodes);
    }
  }
  return nodes;
}

// For each node that has one, the one that continues its stack. A node that feeds two ends its own.
std::map<const RecurrentNode*, const RecurrentNode*> find_successors(
    const std::vector<RecurrentNode>& nodes) {
  std::map<const Step*, std::vector<const RecurrentNode*>> fed;
  for (const RecurrentNode& node : nodes) {
    fed[lower_layer_of(node.step)].push_back(&node);
  }
  std::map<const RecurrentNode*, const RecurrentNode*> successors;
  for (const RecurrentNode& node : nodes) {
    const std::vector<const RecurrentNode*>& uppers = fed[&node.step];
    if (uppers.size() == 1 && can_stack(node, *uppers.front())) {
      successors[&node] = uppers.front();
    }
  }
  return successors;
}

RnnParameters read_stack(const WeightSet& weights, const std::vector<RecurrentNode>& stack,
                         const std::string& prefix) {
  RnnParameters model{configure_node(stack.front()), {}};
  RnnConfig& config = model.config;
  config.prefix = prefix;
  config.num_layers = stack.size();
  std::size_t inputs = config.input_size;
  TensorReader tensors(weights, "");
  for (const RecurrentNode& node : stack) {
    configure_node(node);  // which refuses what the first node does not show
    tensors.describe_as("the " + node.op_type() + " node '" + node.name + "'");
    for (std::size_t direction = 0; direction < config.directions(); ++direction) {
      model.directions.push_back(read_node_direction(tensors, node, config, direction, inputs));
    }
    inputs = config.output_size();
  }
  return model;
}

}  // namespace

std::vector<FoundModel> find_graph_models(const WeightSet& weights) {
  const auto flow = std::make_shared<const onnx::Flow>(weights);
  const std::vector<RecurrentNode> nodes = find_nodes(*flow);
  const auto successors = find_successors(nodes);

  std::vector<FoundModel> models;
  const auto add = [&](const std::vector<RecurrentNode>& stack, bool is_layer) {
    std::string prefix;
    for (const RecurrentNode& node : stack) {
      prefix.append(prefix.empty() ? "" : "+").append(node.name);
    }
    const onnx::Value* x = stack.front().input(NodePort::x);
    models.push_back({.prefix = prefix,
                      .cell = cell_of_node(stack.front()),
                      // The nodes refer to the flow, so this keeps it.
                      .read_nodes = [&weights, flow, stack,
                                     prefix] { return read_stack(weights, stack, prefix); },
                      .is_transposed = x != nullptr && x->is_transposed,
                      .is_layer = is_layer});
  };
  std::set<const RecurrentNode*> continuing;
  for (const RecurrentNode& node : nodes) {
    add({node}, continuing.contains(&node) || successors.contains(&node));
    if (successors.contains(&node) && !continuing.contains(&node)) {
      std::vector<RecurrentNode> stack{node};
      for (auto next = successors.find(&node); next != successors.end();
           next = successors.find(next->second)) {
        stack.push_back(*next->second);
        continuing.insert(next->second);
      }
      add(stack, false);
    }
  }
  return models;
}

void refuse_graph_without(ModelCell cell) {
  fail(
      Failure::invalid_argument, "there is no ", name_of(cell),
      " in the ONNX file: it has no LSTM, GRU or RNN node. Its exporter may have unrolled the cell",
      onnx::kRunItWhole);
}

}  // namespace lanemath
