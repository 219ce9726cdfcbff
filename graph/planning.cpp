#include "graph/planning.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/thread_count.h"
#include "formats/weights/json.h"
#include "graph/ops/planner.h"
#include "graph/plan/passes.h"
#include "graph/plan/placing.h"

namespace lanemath::graph {
namespace {

void measure(Array& array) {
  array.alignment = size_of(array.type);
  array.bytes =
      checked_product("a tensor", static_cast<std::size_t>(count_of(array.shape)), array.alignment);
}

void require_fit(const Port& port, const Array& array) {
  const auto fits = [](int64_t declared, int64_t size) { return declared < 0 || declared == size; };
  if (port.type != array.type || array.shape.size() > kMaxRank ||
      (port.shape && !std::ranges::equal(*port.shape, array.shape, fits))) {
    fail(Failure::invalid_argument, "the input ", Quoted{port.name}, " is ", array.type,
         ShapeText{array.shape}, "; the model takes ", port);
  }
}

}  // namespace

Plan::Plan(std::shared_ptr<const Graph> of, std::vector<Array> given)
    : graph(std::move(of)), inputs(std::move(given)) {
  require(!graph->options.describes_only, "the graph was loaded only to be described");
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    require_fit(graph->inputs[i], inputs[i]);
    measure(inputs[i]);
  }
  const FlushDenormals flushing;
  for (Sources steering = 0;;) {
    try {
      make(steering);
      return;
    } catch (const NotKnown& error) {
      if ((error.sources & kData) != 0 || (error.sources & ~steering) == 0) {
        throw;
      }
      steering |= error.sources;
    }
  }
}

void Plan::make(Sources steering) {
  const Options& options = graph->options;
  const std::size_t threads = options.threads == 1
                                  ? 1
                                  : std::min(options.threads == 0 ? SIZE_MAX : options.threads,
                                             static_cast<std::size_t>(thread_limit()));
  Builder builder(graph->constants.bytes);
  Planner planner(builder, graph->constants.values, options.precision, threads);

  std::vector<ValueRef> values;
  Sources next = 1;
  for (Array& input : inputs) {
    const bool is_small = count_of(input.shape) <= kMaxSteeringElements && next != kData;
    const Sources source = is_small ? std::exchange(next, next << 1) : kData;
    View view = builder.port(Memory::Home::input, values.size(), input.type, input.shape);
    if ((steering & source) != 0) {
      require(input.data != nullptr, "the input ", Quoted{graph->inputs[values.size()].name},
              " steers a shape, so a plan needs its data");
      const auto* bytes = static_cast<const std::byte*>(input.data);
      input.steering.assign(bytes, bytes + input.bytes);
      view = builder.constant(input.type, input.shape, bytes);
    }
    values.push_back(make_value({input.type, builder.as(view, working_type(input.type))}, source));
  }

  for (const ValueRef& value : planner.plan(graph->body, values)) {
    if (value->items != nullptr) {
      fail(Failure::unsupported, "the output ", Quoted{graph->outputs[outputs.size()].name},
           " is a sequence");
    }
    const Tensor& tensor = value->tensor;
    builder.node = &graph->outputs[outputs.size()].name;
    place_into(builder, tensor,
               builder.port(Memory::Home::output, inputs.size() + outputs.size(), tensor.type,
                            tensor.shape));
    measure(outputs.emplace_back(Array{tensor.type, tensor.shape}));
  }
  planner.values.clear();

  prune(builder, options.optimizes);
  if (options.optimizes) {
    fuse(builder);
    elide_copies(builder);
    hoist_outputs(builder);
  }
  program = assemble(builder, options.optimizes, threads);
}

std::size_t Plan::table_bytes() const {
  return round_up((Address::first_port + inputs.size() + outputs.size()) * sizeof(std::uintptr_t),
                  kCacheLine);
}

std::size_t Plan::workspace_bytes() const {
  return kCacheLine + table_bytes() + program.workspace_bytes;
}

void Plan::run(const void* const* input_data, void* const* output_data, void* workspace,
               bool realtime, double* step_seconds) const {
  std::byte* start = align_to_cache_line(workspace);
  auto* bases = reinterpret_cast<std::uintptr_t*>(start);
  bases[Address::absolute] = 0;
  bases[Address::workspace] = reinterpret_cast<std::uintptr_t>(start + table_bytes());
  std::uintptr_t* port = bases + Address::first_port;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::vector<std::byte>& steering = inputs[i].steering;
    if (!steering.empty() && std::memcmp(steering.data(), input_data[i], steering.size()) != 0) {
      fail(Failure::invalid_argument, "the input ", Quoted{graph->inputs[i].name},
           " steers a shape, and has other values than the plan was made for");
    }
    *port++ = reinterpret_cast<std::uintptr_t>(input_data[i]);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    *port++ = reinterpret_cast<std::uintptr_t>(output_data[i]);
  }
  program.run(bases, realtime ? 1 : program.threads, step_seconds);
}

std::string Plan::describe() const {
  std::string json = "[";
  for (const StepReport& report : program.reports) {
    json.append(json.size() == 1 ? "" : ",")
        .append(R"({"kind":")")
        .append(report.kind)
        .append(R"(","nodes":[)");
    for (const std::string* node : report.nodes) {
      json.append(json.back() == '[' ? "" : ",").append(to_json_string(*node));
    }
    json += "]}";
  }
  return json + "]";
}

}  // namespace lanemath::graph
