// A libFuzzer target: bytes, then a graph, then a plan, then a short run. Any input may be refused,
// but only for a stated cause.
#include <lanemath/graph.h>

#include <algorithm>
#include <span>
#include <vector>

#include "tests/fuzz/outcome.h"
#include "tests/support/net.h"

using namespace lanemath::test;

namespace {

// Valid models can be far larger, but those would only make the fuzzer slow.
constexpr int64_t kMostInputElements = 1 << 12;
constexpr int64_t kMostBytes = 1 << 22;
constexpr int64_t kMostMultiplyAdds = 1 << 22;

struct Inputs {
  std::vector<Shape> shapes;
  std::vector<std::string> bytes;
  std::vector<lanemath_tensor> tensors;
};

// Small whole numbers, which serve as indices and as sizes too.
bool make_inputs(std::span<const lanemath_port> ports, int64_t free_size, Inputs& inputs) {
  inputs.shapes.reserve(ports.size());
  inputs.bytes.reserve(ports.size());
  Net numbers;
  for (const lanemath_port& port : ports) {
    Shape& shape = inputs.shapes.emplace_back(port.shape, port.shape + std::max(port.rank, 0));
    double count = 1;
    for (int64_t& size : shape) {
      size = size < 0 ? free_size : size;
      count *= std::max(static_cast<double>(size), 1.0);
    }
    if (count > kMostInputElements) {
      return false;
    }
    std::string& bytes =
        inputs.bytes.emplace_back(numbers.whole_numbers(shape, 0, 1, port.dtype).bytes());
    bytes.resize(count_of(shape) * sizeof(double));  // for the types that an Array lacks
    inputs.tensors.push_back(
        {bytes.data(), port.dtype, static_cast<int32_t>(shape.size()), shape.data(), nullptr});
  }
  return true;
}

void run(const lanemath_plan* plan, const Inputs& inputs) {
  const char* json = nullptr;
  require(accepted(lanemath_plan_describe(plan, &json)));
  lanemath_plan_info info{.struct_size = sizeof info};
  require(accepted(lanemath_plan_get_info(plan, &info)));
  const std::span ports(info.outputs, info.output_count);
  if (info.workspace_bytes > kMostBytes || info.multiply_adds > kMostMultiplyAdds ||
      std::ranges::any_of(ports, [](const auto& port) { return port.bytes > kMostBytes; })) {
    return;
  }
  // Each has its exact size, so that the sanitizer sees a stray access.
  std::vector<std::vector<char>> arrays;
  std::vector<const void*> read;
  std::vector<void*> written;
  for (int64_t i = 0; i < info.input_count; ++i) {
    const char* bytes = inputs.bytes[i].data();
    read.push_back(arrays.emplace_back(bytes, bytes + info.inputs[i].bytes).data());
  }
  for (const lanemath_port& port : ports) {
    written.push_back(arrays.emplace_back(port.bytes).data());
  }
  std::vector<char> workspace(info.workspace_bytes);
  const lanemath_graph_io io{
      sizeof io,           read.data(),      std::ssize(read),     written.data(),
      std::ssize(written), workspace.data(), std::ssize(workspace)};
  accepted(lanemath_plan_run(plan, &io));
}

}  // namespace

// The input's size picks the options.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const lanemath_graph_options options{.struct_size = sizeof options,
                                       .precision = static_cast<lanemath_precision>(size % 3),
                                       .threads = 1,
                                       .unoptimized = size % 5 == 0 ? 1 : 0};
  lanemath_graph* graph = nullptr;
  lanemath_plan* plan = nullptr;
  if (accepted(lanemath_graph_from_bytes(data, static_cast<int64_t>(size), &options, &graph))) {
    const char* json = nullptr;
    require(accepted(lanemath_graph_describe(graph, &json)));
    lanemath_graph_info info{.struct_size = sizeof info};
    require(accepted(lanemath_graph_get_info(graph, &info)));
    Inputs inputs;
    if (make_inputs({info.inputs, info.inputs + info.input_count}, static_cast<int64_t>(size % 4),
                    inputs) &&
        accepted(lanemath_plan_create(graph, inputs.tensors.data(), info.input_count, &plan))) {
      run(plan, inputs);
    }
  }
  lanemath_plan_destroy(plan);
  lanemath_graph_destroy(graph);
  return 0;
}
