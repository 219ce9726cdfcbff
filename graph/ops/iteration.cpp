#include "graph/ops/iteration.h"

#include <algorithm>

#include "graph/plan/repetition.h"

namespace lanemath::graph {
namespace {

constexpr std::size_t kShortLoopNodes = 512;

// Following constants through a loop's trips is worth about a tenth of a second.
constexpr std::size_t kMostFollowedNodes = 100'000;

// Empty if it depends on data.
std::optional<bool> known_truth(Builder& builder, const ValueRef& value) {
  return tensor_of(value).is_constant()
             ? std::optional(*truth_of(builder, value).data<float>() != 0)
             : std::nullopt;
}

bool are_constant(const Values& values) {
  return std::ranges::all_of(values, [](const ValueRef& value) {
    return value->items == nullptr && value->tensor.is_constant();
  });
}

}  // namespace

const Tensor& tensor_of(const ValueRef& value) {
  require(value->items == nullptr, "a sequence stands where it needs a tensor");
  return value->tensor;
}

View truth_of(Builder& builder, const ValueRef& value) {
  return reshape(builder, builder.as(view_of(builder, tensor_of(value)), Type::float32), {});
}

void settle_captures(Call& call) {
  for (const ValueId id : call.node.captures) {
    if (const ValueRef& value = call.planner.values[id]; value && value->tensor.pieces.size() > 1) {
      call.planner.settle(id);
    }
  }
}

std::optional<Values> attempt(Call& call, const std::function<std::optional<Values>()>& work) {
  const std::size_t steps = call.builder.steps.size();
  try {
    if (std::optional<Values> result = work()) {
      return result;
    }
  } catch (const PastLimit&) {
    throw;
  } catch (const NotKnown& error) {
    if ((error.sources & kData) == 0) {
      throw;
    }
  } catch (const Error&) {  // NOLINT(*-empty-catch): the next way meets it again, if it is real
  }
  call.builder.steps.resize(steps);
  call.builder.node = &call.node.name;
  return std::nullopt;
}

ValueRef Iteration::counter_at(int64_t trip) const {
  return make_value({Type::int64, call.builder.constant({trip}).at(0, 0)}, 0);
}

// Empty if that would plan more nodes.
std::optional<Values> Iteration::unrolled(std::size_t most_nodes) const {
  const std::size_t before = call.planner.planned_nodes();
  const std::size_t steps = call.builder.steps.size();
  Values carried = initial;
  std::vector<std::vector<Tensor>> stacks(body.outputs.size() - initial.size());
  for (int64_t count = 0; count < trips; ++count) {
    const std::optional<bool> goes_on =
        has_condition ? known_truth(call.builder, carried[0]) : true;
    if (!goes_on) {
      throw NotKnown(carried[0]->sources,
                     "it stops on its data, and so a shape depends on the data");
    }
    if (!*goes_on) {
      break;
    }
    call.planner.count_node();
    const bool is_folding = call.builder.steps.size() == steps && are_constant(carried);
    if (call.planner.planned_nodes() - before >
        std::max(most_nodes, is_folding ? kMostFollowedNodes : 0)) {
      return std::nullopt;
    }
    carried = call.planner.plan(body, inputs_for(counter_at(count), carried));
    for (std::size_t i = 0; i < stacks.size(); ++i) {
      stacks[i].push_back(tensor_of(carried[initial.size() + i]));
    }
    carried.resize(initial.size());
  }
  if (!stacks.empty() && stacks[0].empty()) {
    return rolled(0, false);  // only the body can tell the shapes of no slices
  }
  for (const std::vector<Tensor>& stack : stacks) {
    carried.push_back(make_value(stacked(stack, 0), call.sources()));
  }
  return carried;
}

Values Iteration::rolled(int64_t count, bool stops_on_data,
                         const std::optional<View>& asked) const {
  Builder& builder = call.builder;
  require(!stops_on_data || body.outputs.size() == initial.size(),
          "it stops on its data, and so the shapes of its scan outputs depend on the data");
  const auto tensors = [&](const Values& values) {
    std::vector<Tensor> list;
    for (std::size_t i = 0; i < initial.size(); ++i) {
      list.push_back(tensor_of(values[i]));
      require(list[i].type == initial[i]->tensor.type, "a carried value changes its type");
    }
    return list;
  };
  const auto condition = [&](const Values& values,
                             const Argument& trips_done) -> std::optional<View> {
    if (!stops_on_data) {
      return std::nullopt;
    }
    const View holds = truth_of(builder, values[0]);
    return asked ? call.map(Map::min, {holds, builder.as(call.map(Map::less, {trips_done, *asked}),
                                                         Type::float32)})
                 : holds;
  };
  Repetition loop(builder, count, condition(initial, 0.0), tensors(initial));
  Values results;
  for (std::size_t i = 0; i < initial.size(); ++i) {
    results.push_back(make_value({initial[i]->tensor.type, loop.carried()[i]}, kData));
  }
  const Values outputs = call.planner.plan(
      body, inputs_for(make_value({Type::int64, loop.counter()}, kData), results));
  for (const ValueRef& slice : std::span(outputs).subspan(initial.size())) {
    const Tensor& tensor = tensor_of(slice);
    results.push_back(make_value({tensor.type, loop.stack(view_of(builder, tensor))}, kData));
  }
  loop.end(tensors(outputs), condition(outputs, call.map(Map::add, {loop.counter(), 1.0})));
  return results;
}

// Those that the condition needs, through any number of trips.
std::vector<const Node*> Iteration::nodes_of_condition(std::set<ValueId>& needed) const {
  std::vector<const Node*> nodes;
  const auto is_needed = [&](ValueId id) { return needed.contains(id); };
  needed = {body.outputs[0]};
  for (std::size_t known = 0; known != needed.size();) {
    known = needed.size();
    nodes.clear();
    for (auto node = body.nodes.rbegin(); node != body.nodes.rend(); ++node) {
      call.planner.count_node();
      if (!node->is_folded && std::ranges::any_of(node->outputs, is_needed)) {
        needed.insert(node->inputs.begin(), node->inputs.end());
        needed.insert(node->captures.begin(), node->captures.end());
        needed.erase(kNoValue);
        nodes.push_back(&*node);
      }
    }
    for (std::size_t i = 0; i < initial.size(); ++i) {
      if (is_needed(body.inputs[i + 1])) {
        needed.insert(body.outputs[i]);
      }
    }
  }
  std::ranges::reverse(nodes);
  return nodes;
}

// Follows the condition alone through the trips. Empty if it comes to depend on data, or if the
// count takes long and no shape needs it.
std::optional<int64_t> Iteration::counted_trips() const {
  std::set<ValueId> needed;
  const std::vector<const Node*> nodes = nodes_of_condition(needed);
  const bool can_change = std::ranges::any_of(
      body.inputs, [&](ValueId id) { return id != body.inputs[1] && needed.contains(id); });
  const std::size_t steps = call.builder.steps.size();
  std::vector<ValueRef>& values = call.planner.values;
  const std::size_t before = call.planner.planned_nodes();
  const bool needs_count = body.outputs.size() > initial.size();
  Values carried = initial;
  int64_t count = 0;
  std::optional<bool> goes_on = known_truth(call.builder, carried[0]);
  while (goes_on.value_or(false) && count < trips) {
    call.planner.count_node();
    const Values inputs = inputs_for(counter_at(count), carried);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      values[body.inputs[i]] = inputs[i];
    }
    std::ranges::for_each(nodes, [&](const Node* node) { call.planner.plan(*node); });
    for (std::size_t i = 0; i < carried.size(); ++i) {
      carried[i] = needed.contains(body.outputs[i]) ? values[body.outputs[i]] : carried[i];
    }
    goes_on = known_truth(call.builder, carried[0]);
    count = goes_on.value_or(false) && !can_change ? trips : count + 1;
    if (!needs_count && call.planner.planned_nodes() - before > kMostFollowedNodes) {
      goes_on.reset();
    }
  }
  call.builder.steps.resize(steps);
  return goes_on.has_value() ? std::optional(count) : std::nullopt;
}

void Iteration::prepare() const {
  require(body.outputs.size() >= initial.size() &&
              (!has_condition || body.inputs.size() == initial.size() + 1),
          "its body does not fit the values that it carries");
  settle_captures(call);
}

Values Iteration::plan_for_count(const View& count) const {
  prepare();
  return rolled(trips, true, count);
}

Values Iteration::plan() const {
  prepare();
  std::optional<Values> results = attempt(call, [&]() -> std::optional<Values> {
    try {
      return unrolled(kShortLoopNodes);
    } catch (const NotKnown&) {
      return std::nullopt;  // no input has to steer, while the loop may yet run as it is
    }
  });
  if (!results) {
    results = attempt(call, [&] {
      const std::optional<int64_t> count = has_condition ? counted_trips() : trips;
      return rolled(count.value_or(trips), !count);
    });
  }
  return results ? *results : unrolled(SIZE_MAX).value();
}

}  // namespace lanemath::graph
