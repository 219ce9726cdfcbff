// Control.
#include <algorithm>

#include "graph/ops/iteration.h"
#include "graph/plan/indexing.h"
#include "graph/plan/repetition.h"

namespace lanemath::graph {
namespace {

void give_all(Call& call, std::span<const ValueRef> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i]->items == nullptr) {
      call.give(values[i]->tensor, i, values[i]->sources);
    } else {
      call.give(values[i], i);
    }
  }
}

Values either_branch(Call& call) {
  Builder& builder = call.builder;
  const std::size_t otherwise = builder.new_label();
  const std::size_t end = builder.new_label();
  jump_unless(builder, truth_of(builder, call.value(0)), otherwise);
  Values results;
  for (const ValueRef& value : call.planner.plan(call.body("then_branch"), {})) {
    const Tensor& tensor = tensor_of(value);
    const View result = builder.allocate(working_type(tensor.type), tensor.shape, false);
    place_into(builder, tensor, result);
    results.push_back(make_value({tensor.type, result}, call.value(0)->sources | value->sources));
  }
  jump(builder, end);
  mark(builder, otherwise);
  const Values others = call.planner.plan(call.body("else_branch"), {});
  require(others.size() == results.size(), "its branches have unlike outputs");
  for (std::size_t i = 0; i < others.size(); ++i) {
    const Tensor& result = results[i]->tensor;
    require(tensor_of(others[i]).shape == result.shape && others[i]->tensor.type == result.type,
            "its condition depends on data, and its branches give ", ShapeText{result.shape},
            " and ", ShapeText{others[i]->tensor.shape});
    place_into(builder, others[i]->tensor, view_of(builder, result));
    results[i] = make_value(result, results[i]->sources | others[i]->sources);
  }
  mark(builder, end);
  return results;
}

void if_node(Call& call) {
  if (!call.is_constant(0)) {
    settle_captures(call);
    const bool may_steer = (call.value(0)->sources & kData) == 0;
    const auto both = [&] { return either_branch(call); };
    if (const std::optional<Values> results = may_steer ? attempt(call, both) : both()) {
      give_all(call, *results);
      return;
    }
  }
  give_all(call,
           call.planner.plan(call.body(call.integer(0) != 0 ? "then_branch" : "else_branch"), {}));
}

void loop(Call& call) {
  // As in ONNX Runtime, the body's condition counts even if the node has none.
  Values initial{call.has(1)
                     ? call.value(1)
                     : make_value({Type::boolean, call.builder.scalar(Type::float32, 1)}, 0)};
  for (std::size_t i = 2; i < call.input_count(); ++i) {
    initial.push_back(call.value(i));
  }
  const auto inputs_for = [](const ValueRef& counter, Values carried) {
    carried.insert(carried.begin(), counter);
    return carried;
  };
  Iteration iteration{call, call.body("body"), INT64_MAX, initial, true, inputs_for};
  Values results;
  if (call.has(0) && (call.value(0)->sources & kData) != 0) {
    results = iteration.plan_for_count(reshape(call.builder, call.indices(0), {}));
  } else {
    iteration.trips = call.has(0) ? std::max<int64_t>(call.integer(0), 0) : INT64_MAX;
    results = iteration.plan();
  }
  give_all(call, std::span(results).subspan(1));
}

int64_t scan_setting(Call& call, const char* name, std::size_t index) {
  const Dims all = call.integers(name);
  require(all.empty() || index < all.size(), "its ", name, " are too few");
  return all.empty() ? 0 : all[index];
}

// The order of axes that brings a scanned one to the front.
Dims scan_order(Call& call, const char* name, std::size_t index, std::size_t rank) {
  const auto axis = static_cast<std::ptrdiff_t>(axis_in(scan_setting(call, name, index), rank));
  Dims order = in_order(rank);
  std::rotate(order.begin(), order.begin() + axis, order.begin() + axis + 1);
  return order;
}

Tensor directed(Call& call, const char* name, std::size_t index, const Tensor& x) {
  return scan_setting(call, name, index) != 0 ? x.sliced(0, x.shape[0] - 1, x.shape[0], -1) : x;
}

std::vector<Tensor> scanned(Call& call, const std::vector<Tensor>& inputs) {
  Builder& builder = call.builder;
  const int64_t count = call.integer("num_scan_inputs");
  require(count > 0 && count <= std::ssize(inputs), "its num_scan_inputs is ", count);
  const std::size_t states = inputs.size() - static_cast<std::size_t>(count);
  Values initial;
  std::vector<Tensor> series;
  for (const Tensor& x : inputs) {
    if (initial.size() < states) {
      initial.push_back(make_value(x, call.sources()));
      continue;
    }
    const std::size_t i = series.size();
    const Tensor whole(
        x.type, view_of(builder, x).transposed(scan_order(call, "scan_input_axes", i, x.rank())));
    series.push_back(
        directed(call, "directions", i, directed(call, "scan_input_directions", i, whole)));
    require(whole.shape[0] == series[0].shape[0], "its scan inputs differ in length");
  }
  const auto inputs_for = [&](const ValueRef& counter, Values carried) {
    const View index = view_of(builder, counter->tensor);
    for (const Tensor& x : series) {
      carried.push_back(make_value(
          index.is_constant() ? gather(builder, x, 0, index)
                              : Tensor(x.type, take(builder, view_of(builder, x), 0, index)),
          call.sources() | counter->sources));
    }
    return carried;
  };
  std::vector<Tensor> results;
  const Iteration iteration{call,  call.body("body"), series[0].shape[0], initial,
                            false, inputs_for};
  for (const ValueRef& value : iteration.plan()) {
    Tensor y = tensor_of(value);
    if (results.size() >= states) {
      const std::size_t i = results.size() - states;
      y = directed(call, "scan_output_directions", i, y)
              .transposed(inverse_of(scan_order(call, "scan_output_axes", i, y.rank())));
    }
    results.push_back(std::move(y));
  }
  return results;
}

void scan(Call& call) {
  // Before this opset everything had a batch axis, and the first input was the lengths.
  constexpr int64_t kHasNoBatch = 9;
  const bool has_batch = call.node.opset < kHasNoBatch;
  if (has_batch && call.has(0)) {
    fail(Failure::unsupported, "sequence_lens is not supported");
  }
  std::vector<std::vector<Tensor>> outputs;
  for (int64_t item = 0; item == 0 || (has_batch && item < call.shape(1)[0]); ++item) {
    std::vector<Tensor> inputs;
    for (std::size_t i = has_batch ? 1 : 0; i < call.input_count(); ++i) {
      call.require_rank(i, has_batch ? 1 : 0);
      inputs.push_back(has_batch ? gather(call.builder, call.tensor(i), 0,
                                          call.builder.constant({item}).at(0, 0))
                                 : call.tensor(i));
    }
    call.planner.count_node();
    const std::vector<Tensor> results = scanned(call, inputs);
    outputs.resize(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      outputs[i].push_back(results[i]);
    }
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    call.give(has_batch ? stacked(outputs[i], 0) : outputs[i][0], i);
  }
}

constexpr Operator kControlRows[] = {
    {"If", if_node, 1, "then_branch else_branch", kAnyNumber},
    {"Loop", loop, kAnyNumber, "body", kAnyNumber},
    {"Scan", scan, kAnyNumber,
     "body num_scan_inputs directions scan_input_axes scan_input_directions scan_output_axes "
     "scan_output_directions",
     kAnyNumber},
};

}  // namespace

Operators control_operators() { return kControlRows; }

}  // namespace lanemath::graph
