// Plans, and the streams that run them.
#include <algorithm>

#include "capi/checked/graph_handles.h"
#include "capi/guard.h"
#include "capi/sized_struct.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

graph::Array declared_input(const graph::Port& port) {
  if (!port.type || !port.shape || std::ranges::count(*port.shape, -1) > 0) {
    fail(Failure::invalid_argument, "inputs is null, but the file leaves sizes free in ", port);
  }
  return {*port.type, *port.shape};
}

graph::Array given_input(const lanemath_tensor& tensor, const graph::Port& port) {
  const Quoted name{port.name};
  require(tensor.rank >= 0 && tensor.rank <= LANEMATH_MAX_RANK, "the input ", name,
          " has the rank ", tensor.rank);
  require_array(tensor.shape, static_cast<std::size_t>(tensor.rank), "the shape of the input ",
                name);
  if (!port.type || tensor.dtype != static_cast<lanemath_dtype>(*port.type)) {
    fail(Failure::invalid_argument, "the input ", name, " has the dtype ", tensor.dtype,
         "; the model takes ", port);
  }
  graph::Array array{
      .type = *port.type, .shape = {tensor.shape, tensor.shape + tensor.rank}, .data = tensor.data};
  if (tensor.strides != nullptr && graph::count_of(array.shape) > 0) {
    const graph::View view{nullptr, 0, array.shape, {tensor.strides, tensor.strides + tensor.rank}};
    require(view.is_row_major(), "the input ", name, " is not dense and row-major");
  }
  return array;
}

void add_ports(lanemath_plan& handle, const std::vector<graph::Port>& ports,
               const std::vector<graph::Array>& arrays) {
  for (std::size_t i = 0; i < ports.size(); ++i) {
    handle.ports.push_back({.name = ports[i].name.c_str(),
                            .dtype = static_cast<lanemath_dtype>(arrays[i].type),
                            .rank = static_cast<int32_t>(arrays[i].shape.size()),
                            .shape = arrays[i].shape.data(),
                            .axis_names = nullptr,
                            .bytes = static_cast<int64_t>(arrays[i].bytes),
                            .steers = arrays[i].steering.empty() ? 0 : 1,
                            .reserved = 0});
  }
}

// A run's arrays by their place among the inputs and then the outputs.
class Arrays {
 public:
  Arrays(const graph::Plan& plan, const lanemath_graph_io& io) : plan_(plan), io_(io) {
    require(
        io.input_count == std::ssize(plan.inputs) && io.output_count == std::ssize(plan.outputs),
        "io has ", io.input_count, " inputs and ", io.output_count, " outputs; the model has ",
        plan.inputs.size(), " and ", plan.outputs.size());
    require_array(io.inputs, plan.inputs.size(), "io->inputs");
    require_array(io.outputs, plan.outputs.size(), "io->outputs");
  }

  void check(const graph::Stream* stream, const void* workspace,
             std::size_t workspace_bytes) const {
    const std::size_t inputs = plan_.inputs.size();
    for (std::size_t i = 0; i < inputs + plan_.outputs.size(); ++i) {
      const void* array = data(i);
      if (stream != nullptr && stream->is_state(i)) {
        refuse_unless(array == nullptr, i, "is a state, so its pointer must be null");
        continue;
      }
      const graph::Array& about = this->about(i);
      refuse_unless(array != nullptr || about.bytes == 0, i, "is null");
      refuse_unless((reinterpret_cast<std::uintptr_t>(array) & (about.alignment - 1)) == 0, i,
                    "is not aligned for its elements");
      refuse_unless(!overlap(array, about.bytes, workspace, workspace_bytes), i,
                    "overlaps the workspace");
      for (std::size_t other = 0; i >= inputs && other < i; ++other) {
        refuse_unless(data(other) == nullptr ||
                          !overlap(array, about.bytes, data(other), this->about(other).bytes),
                      i, "overlaps another array");
      }
    }
  }

 private:
  [[nodiscard]] const void* data(std::size_t i) const {
    return i < plan_.inputs.size() ? io_.inputs[i] : io_.outputs[i - plan_.inputs.size()];
  }
  [[nodiscard]] const graph::Array& about(std::size_t i) const {
    return i < plan_.inputs.size() ? plan_.inputs[i] : plan_.outputs[i - plan_.inputs.size()];
  }

  void refuse_unless(bool condition, std::size_t i, const char* fault) const {
    if (!condition) [[unlikely]] {
      const bool is_input = i < plan_.inputs.size();
      const graph::Port& port =
          is_input ? plan_.graph->inputs[i] : plan_.graph->outputs[i - plan_.inputs.size()];
      fail(Failure::invalid_argument, is_input ? "the input " : "the output ", Quoted{port.name},
           " ", fault);
    }
  }

  const graph::Plan& plan_;
  const lanemath_graph_io& io_;
};

std::span<std::byte> state_of(const lanemath_stream* stream, const char* input, const void* values,
                              int64_t bytes) {
  const std::span<std::byte> state =
      dereference(stream, "stream").state(&dereference(input, "input"));
  require(bytes == std::ssize(state), "bytes is ", bytes, "; the state ", Quoted{input}, " has ",
          state.size());
  require_array(static_cast<const std::byte*>(values), state.size(), "values");
  return state;
}

}  // namespace
}  // namespace lanemath

using namespace lanemath;

lanemath_status lanemath_plan_create(const lanemath_graph* graph, const lanemath_tensor* inputs,
                                     int64_t input_count, lanemath_plan** plan) {
  return guarded(__func__, [&] {
    lanemath_plan*& result = dereference(plan, "plan");
    const std::vector<graph::Port>& ports = dereference(graph, "graph").graph->inputs;
    require(inputs == nullptr || input_count == std::ssize(ports), "input_count is ", input_count,
            "; the model has ", ports.size(), " inputs");
    std::vector<graph::Array> arrays;
    arrays.reserve(ports.size());
    for (std::size_t i = 0; i < ports.size(); ++i) {
      arrays.push_back(inputs == nullptr ? declared_input(ports[i])
                                         : given_input(inputs[i], ports[i]));
    }
    auto handle = std::make_unique<lanemath_plan>();
    handle->plan = std::make_shared<const graph::Plan>(graph->graph, std::move(arrays));
    add_ports(*handle, ports, handle->plan->inputs);
    add_ports(*handle, graph->graph->outputs, handle->plan->outputs);
    result = handle.release();
  });
}

void lanemath_plan_destroy(lanemath_plan* plan) { delete plan; }

lanemath_status lanemath_plan_get_info(const lanemath_plan* plan, lanemath_plan_info* info) {
  return guarded(__func__, [&] {
    const graph::Plan& made = *dereference(plan, "plan").plan;
    write_struct(info, "info",
                 {.struct_size = 0,
                  .inputs = plan->ports.data(),
                  .input_count = std::ssize(made.inputs),
                  .outputs = plan->ports.data() + made.inputs.size(),
                  .output_count = std::ssize(made.outputs),
                  .workspace_bytes = static_cast<int64_t>(made.workspace_bytes()),
                  .step_count = std::ssize(made.program.instructions),
                  .multiply_adds = made.program.multiply_adds,
                  .weight_bytes = made.program.weight_bytes});
  });
}

lanemath_status lanemath_plan_describe(const lanemath_plan* plan, const char** json) {
  return guarded(__func__, [&] {
    const char*& result = dereference(json, "json");
    result = dereference(plan, "plan").description.get([&] { return plan->plan->describe(); });
  });
}

lanemath_status lanemath_plan_run(const lanemath_plan* plan, const lanemath_graph_io* io) {
  return guarded(__func__, [&] {
    const graph::Plan& made = *dereference(plan, "plan").plan;
    const lanemath_graph_io call = read_struct(io, "io");
    const std::size_t bytes = made.workspace_bytes();
    const bool has_workspace = call.workspace != nullptr;
    require(has_workspace || call.realtime == 0, "io->realtime needs a workspace");
    require(!has_workspace || std::cmp_greater_equal(call.workspace_bytes, bytes),
            "io->workspace_bytes is ", call.workspace_bytes, "; expected at least ", bytes);
    Arrays(made, call).check(nullptr, call.workspace, has_workspace ? bytes : 0);
    const auto own = has_workspace ? CallBuffer<std::byte>() : CallBuffer<std::byte>(bytes);
    made.run(call.inputs, call.outputs, has_workspace ? call.workspace : own.data(),
             call.realtime != 0, call.step_seconds);
  });
}

lanemath_status lanemath_stream_create(const lanemath_plan* plan, const lanemath_state* states,
                                       int64_t state_count, lanemath_stream** stream) {
  return guarded(__func__, [&] {
    lanemath_stream*& result = dereference(stream, "stream");
    const std::size_t count = count_of(state_count, "state_count");
    require_array(states, count, "states");
    std::vector<graph::Stream::Link> links;
    for (const lanemath_state& state : std::span(states, count)) {
      links.push_back({&dereference(state.input, "a state's input"),
                       &dereference(state.output, "a state's output"), state.initial});
    }
    result = new lanemath_stream(dereference(plan, "plan").plan, links);
  });
}

void lanemath_stream_destroy(lanemath_stream* stream) { delete stream; }

lanemath_status lanemath_stream_use_plan(lanemath_stream* stream, const lanemath_plan* plan) {
  return guarded(__func__,
                 [&] { dereference(stream, "stream").use(dereference(plan, "plan").plan); });
}

lanemath_status lanemath_stream_run(lanemath_stream* stream, const lanemath_graph_io* io) {
  return guarded(__func__, [&] {
    const lanemath_graph_io call = read_struct(io, "io");
    Arrays(dereference(stream, "stream").plan(), call).check(stream, nullptr, 0);
    stream->run(call.inputs, call.outputs, call.realtime != 0, call.step_seconds);
  });
}

lanemath_status lanemath_stream_reset(lanemath_stream* stream) {
  return guarded(__func__, [&] { dereference(stream, "stream").reset(); });
}

lanemath_status lanemath_stream_get_state(const lanemath_stream* stream, const char* input,
                                          void* values, int64_t bytes) {
  return guarded(__func__, [&] {
    std::ranges::copy(state_of(stream, input, values, bytes), static_cast<std::byte*>(values));
  });
}

lanemath_status lanemath_stream_set_state(lanemath_stream* stream, const char* input,
                                          const void* values, int64_t bytes) {
  return guarded(__func__, [&] {
    const std::span<std::byte> state = state_of(stream, input, values, bytes);
    std::copy_n(static_cast<const std::byte*>(values), state.size(), state.data());
  });
}
