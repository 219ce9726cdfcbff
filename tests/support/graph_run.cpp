#include "tests/support/graph_run.h"

#include <algorithm>
#include <span>

#include "tests/support/outcome.h"
#include "tests/support/values.h"

namespace lanemath::test {

Graph load_graph(const std::string& model, lanemath_graph_options options) {
  options.struct_size = sizeof options;
  lanemath_graph* graph = nullptr;
  must_succeed(lanemath_graph_from_bytes(model.data(), std::ssize(model), &options, &graph));
  return {graph, lanemath_graph_destroy};
}

Plan make_plan(const Graph& graph, const std::vector<Array>& inputs) {
  std::deque<std::string> bytes;
  std::vector<lanemath_tensor> tensors;
  for (const Array& input : inputs) {
    tensors.push_back({bytes.emplace_back(input.bytes()).data(), input.dtype,
                       static_cast<int32_t>(input.shape.size()), input.shape.data(), nullptr});
  }
  lanemath_plan* plan = nullptr;
  must_succeed(lanemath_plan_create(graph.get(), tensors.data(), std::ssize(tensors), &plan));
  return {plan, lanemath_plan_destroy};
}

lanemath_plan_info info_of(const Plan& plan) {
  lanemath_plan_info info{};
  info.struct_size = sizeof info;
  must_succeed(lanemath_plan_get_info(plan.get(), &info));
  return info;
}

GraphCall::GraphCall(const Plan& plan, const std::vector<Array>& arrays, Placement placement)
    : plan_(plan) {
  const lanemath_plan_info info = info_of(plan);
  const auto place = [&](int64_t bytes, lanemath_dtype dtype) {
    const std::size_t element = Array{{}, {0}, dtype}.bytes().size();
    return memory_.emplace_back(bytes, placement.at_end, placement.offset * element).data();
  };
  for (const Array& array : arrays) {
    const std::string bytes = array.bytes();
    void* memory = place(std::ssize(bytes), array.dtype);
    bytes.copy(static_cast<char*>(memory), bytes.size());
    inputs.push_back(memory);
  }
  for (const lanemath_port& port : std::span(info.outputs, info.output_count)) {
    outputs.push_back(place(port.bytes, port.dtype));
  }
  output_arrays_ = outputs;
  io.struct_size = sizeof io;
  io.inputs = inputs.data();
  io.input_count = std::ssize(inputs);
  io.outputs = outputs.data();
  io.output_count = std::ssize(outputs);
  io.workspace = place(info.workspace_bytes, LANEMATH_UINT8);
  io.workspace_bytes = info.workspace_bytes;
}

std::vector<Array> GraphCall::results() const {
  std::vector<Array> arrays;
  const lanemath_port* port = info_of(plan_).outputs;
  for (const void* bytes : output_arrays_) {
    arrays.push_back(
        Array::from_bytes({port->shape, port->shape + port->rank}, port->dtype, bytes));
    ++port;
  }
  return arrays;
}

bool GraphCall::is_untouched() const {
  const lanemath_port* port = info_of(plan_).outputs;
  return std::ranges::all_of(output_arrays_, [&](const void* array) {
    const std::span bytes(static_cast<const uint8_t*>(array), (port++)->bytes);
    return std::ranges::all_of(bytes, [](uint8_t byte) { return byte == UINT8_MAX; });
  });
}

std::vector<Array> run_plan(const Plan& plan, const std::vector<Array>& inputs,
                            Placement placement) {
  const GraphCall call(plan, inputs, placement);
  must_succeed(lanemath_plan_run(plan.get(), &call.io));
  return call.results();
}

Array compute(const Net& net, const std::string& value, Placement placement) {
  const Plan plan = make_plan(load_graph(net.model({value})), net.inputs());
  return run_plan(plan, net.inputs(), placement).front();
}

void require_near(const Array& got, const Array& want, double tolerance) {
  REQUIRE(got.shape == want.shape);
  require_close(got.values, want.values, {tolerance, tolerance});
}

}  // namespace lanemath::test
