#include "formats/loading/rnn/nodes.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/loading/rnn/node_config.h"
#include "formats/loading/tensors.h"
#include "formats/weights/stored_types.h"

namespace lanemath {
namespace {

using onnx::RecurrentNode;
using BlockOrder = std::vector<std::size_t>;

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
    const StoredTensor& tensor =
        tensors.take(stored_input(node, port), {{config.directions()}, {rows}, {columns}});
    return WeightMatrix{columns, rows, true,
                        [&tensor, direction, gates, size = units * columns](float* values) {
                          read_blocks(tensor, direction, gates, size, values);
                        }};
  };
  // A direction's row of the tensor has `parts` such vectors.
  const auto vector = [&](NodePort port, std::size_t parts, std::size_t part,
                          const BlockOrder& order) {
    std::vector<float> values(order.size() * units);
    const StoredTensor& tensor =
        tensors.take(stored_input(node, port), {{config.directions()}, {parts * values.size()}});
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
  if (lower.op_type != upper.op_type) {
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
  return kind(*first) == kind(*second) && !first->batch_first && !second->batch_first;
}

// For each node, the one that continues its stack. A node that feeds two ends its own.
std::vector<std::optional<std::size_t>> find_successors(std::span<const RecurrentNode> nodes) {
  std::vector<std::size_t> fed(nodes.size());
  for (const RecurrentNode& node : nodes) {
    if (node.follows) {
      ++fed[*node.follows];
    }
  }
  std::vector<std::optional<std::size_t>> successors(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const std::optional<std::size_t> lower = nodes[index].follows;
    if (lower && fed[*lower] == 1 && can_stack(nodes[*lower], nodes[index])) {
      successors[*lower] = index;
    }
  }
  return successors;
}

}  // namespace

std::vector<FoundModel> find_node_models(const WeightSet& weights) {
  const std::span<const RecurrentNode> nodes = weights.contents().nodes;
  const std::vector<std::optional<std::size_t>> successors = find_successors(nodes);
  std::vector<FoundModel> models;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const RecurrentNode& node = nodes[index];
    const bool continues = node.follows && successors[*node.follows] == index;
    FoundModel model{node.name, cell_of_node(node), {&node}, continues || successors[index]};
    models.push_back(model);
    if (successors[index] && !continues) {
      for (auto next = successors[index]; next; next = successors[*next]) {
        model.prefix += "+" + nodes[*next].name;
        model.nodes.push_back(&nodes[*next]);
      }
      model.is_layer = false;
      models.push_back(std::move(model));
    }
  }
  return models;
}

RnnParameters read_rnn_nodes(const WeightSet& weights, const FoundModel& found) {
  RnnParameters model{configure_node(*found.nodes.front()), {}};
  RnnConfig& config = model.config;
  config.prefix = found.prefix;
  config.num_layers = found.nodes.size();
  std::size_t inputs = config.input_size;
  for (const RecurrentNode* node : found.nodes) {
    configure_node(*node);  // which refuses what the first node does not show
    TensorReader tensors(weights, "the " + node->op_type + " node '" + node->name + "'");
    for (std::size_t direction = 0; direction < config.directions(); ++direction) {
      model.directions.push_back(read_node_direction(tensors, *node, config, direction, inputs));
    }
    inputs = config.output_size();
  }
  return model;
}

}  // namespace lanemath
