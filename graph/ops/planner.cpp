#include "graph/ops/planner.h"

#include <utility>

#include "formats/weights/quoted.h"
#include "graph/ops/call.h"

namespace lanemath::graph {
namespace {

template <class Work>
void at_node(Builder& builder, const Node& node, const Work& work) {
  const auto message = [&](const Error& error) {
    std::ostringstream text;
    text << "node " << Quoted{node.name} << " (" << node.type << "): " << error.what();
    return text.str();
  };
  const std::string* outer = std::exchange(builder.node, &node.name);
  try {
    work();
  } catch (const NotKnown& error) {
    throw NotKnown(error.sources, message(error));
  } catch (const PastLimit& error) {
    throw PastLimit(message(error));
  } catch (const Error& error) {
    throw Error(error.failure(), message(error));
  }
  builder.node = outer;
}

}  // namespace

void Planner::count_node() {
  if (++planned_nodes_ > kMaxPlannedNodes || builder.steps.size() > kMaxSteps) {
    throw PastLimit("with its loops' trips counted, the plan passes the limit of " +
                    std::to_string(kMaxPlannedNodes) + " nodes or " + std::to_string(kMaxSteps) +
                    " steps");
  }
}

void Planner::plan(const Node& node) {
  at_node(builder, node, [&] {
    count_node();
    Call call(*this, node);
    node.op->plan(call);
    call.require_all_given();
  });
}

std::vector<ValueRef> Planner::plan(const Body& body, std::span<const ValueRef> inputs) {
  require(inputs.size() == body.inputs.size(), "its ", body.name.c_str(), " takes ",
          body.inputs.size(), " inputs; expected ", inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    values[body.inputs[i]] = inputs[i];
  }
  for (const Node& node : body.nodes) {
    if (!node.is_folded) {
      plan(node);
    }
  }
  std::vector<ValueRef> outputs;
  outputs.reserve(body.outputs.size());
  for (const ValueId id : body.outputs) {
    outputs.push_back(values[id]);
  }
  return outputs;
}

std::vector<std::size_t> Planner::prepare(Node& node, Packings& packings) {
  Call call(*this, node, &packings);
  at_node(builder, node, [&] { node.op->prepare(call); });
  node.packed = call.packed_weights;
  return call.packed_inputs;
}

View Planner::settle(ValueId id) {
  const ValueRef value = values[id];
  View view = view_of(builder, value->tensor);
  if (value->tensor.pieces.size() > 1) {
    values[id] = make_value({value->tensor.type, view}, value->sources);
  }
  return view;
}

ValueRef make_value(Tensor tensor, Sources sources) {
  sources = tensor.is_constant() ? 0 : sources;
  return std::make_shared<const Value>(Value{.tensor = std::move(tensor), .sources = sources});
}

}  // namespace lanemath::graph
