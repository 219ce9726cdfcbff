#include <lanemath/aitisa.h>
#include <lanemath/lanemath.h>

#include <utility>

#include "tests/guest/watched_heap.h"
#include "tests/guest/watched_system.h"
#include "tests/guest/workloads.h"
#include "tests/support/outcome.h"
#include "tests/support/sample_graphs.h"
#include "tests/support/sru_model.h"
#include "tests/support/temporary_directory.h"
#include "tests/support/threads.h"

using namespace lanemath::test;

namespace {

// Setting the thread count frees the memory that is kept between calls, which would otherwise hide
// the call's allocations, and then look like a leak.
std::pair<lanemath_status, HeapUse> watch(const Workload& workload, float* output,
                                          Failures failures = {}) {
  const int threads = lanemath_get_num_threads();
  lanemath_set_num_threads(threads);
  start_watching(failures);
  const lanemath_status status = workload.call(output);
  lanemath_set_num_threads(threads);
  return {status, stop_watching()};
}

HeapUse heap_use_of(const Workload& workload) {
  std::vector<float> output = workload.fresh_output();
  must_succeed(workload.call(output.data()));  // the first call may start threads
  const auto [status, use] = watch(workload, output.data());
  must_succeed(status);
  return use;
}

// Fails each allocation in turn: alone, and together with all those after it.
void check_every_failure(const Workload& workload) {
  const HeapUse usual = heap_use_of(workload);
  CAPTURE(workload.name);
  CHECK(usual.leaked_bytes == 0);
  for (int64_t first = 0; first < usual.allocations; ++first) {
    for (const int64_t end : {first + 1, INT64_MAX}) {
      std::vector<float> output = workload.fresh_output();
      const auto [status, use] = watch(workload, output.data(), {first, end});
      CAPTURE(first, end);
      check_refusal(status, "memory", LANEMATH_OUT_OF_MEMORY);
      CHECK(use.leaked_bytes == 0);
      CHECK(same_bits(output, workload.fresh_output()));
    }
  }
}

// Makes a model from a set of weights that `open` provides, and releases both.
template <class Open>
Workload loading(const char* name, const SruSpec& spec, Open open) {
  return {name, 0, [open, arguments = spec.arguments()](float* /*output*/) {
            lanemath_weights* weights = nullptr;
            lanemath_sru* model = nullptr;
            const lanemath_sru_options options{sizeof options, nullptr, arguments.c_str(),
                                               LANEMATH_PRECISION_INT8, 0};
            lanemath_status status = open(&weights);
            if (status == LANEMATH_OK) {
              status = lanemath_sru_create(weights, &options, &model);
            }
            lanemath_sru_destroy(model);
            lanemath_weights_destroy(weights);
            return status;
          }};
}

}  // namespace

TEST_CASE("a call that runs out of memory says so, leaks nothing and writes nothing") {
  for (const int count : {1, 2}) {
    const ScopedThreads threads(count);
    for (const Workload& workload : workloads()) {
      check_every_failure(workload);
    }
  }
  CHECK(heap_use_of(workloads()[0]).allocations > 0);
}

TEST_CASE("loading a model survives every failed allocation") {
  Random random(1);
  const SruSpec spec{.projection_size = 3, .layer_norm = true, .proj_input_to_hidden_first = true};
  const StateDict tensors = random_state_dict(spec, random);
  const std::string bytes = to_safetensors(tensors, R"({"use_tanh": "false"})");
  const TemporaryDirectory folder;  // which is listed, and so must not change
  const std::string path = folder.file_of(bytes);
  std::vector<lanemath_named_tensor> named;
  for (const auto& [name, tensor] : tensors) {
    named.push_back({name.c_str(),
                     {const_cast<float*>(tensor.values.data()), LANEMATH_FLOAT32,
                      static_cast<int32_t>(tensor.shape.size()), tensor.shape.data(), nullptr}});
  }

  check_every_failure(
      loading("a file", spec, [&](auto set) { return lanemath_weights_open(path.c_str(), set); }));
  check_every_failure(loading("bytes", spec, [&](auto set) {
    return lanemath_weights_from_bytes(bytes.data(), std::ssize(bytes), set);
  }));
  check_every_failure(loading("tensors", spec, [&](auto set) {
    return lanemath_weights_from_tensors(named.data(), std::ssize(named), set);
  }));
}

TEST_CASE("making a graph, its plan and a stream survives every failed allocation") {
  const ScopedThreads threads(1);
  const std::string model = sample_graphs(3).back().model;
  check_every_failure({"a graph", 0, [&](float* /*output*/) {
                         lanemath_graph* graph = nullptr;
                         lanemath_plan* plan = nullptr;
                         lanemath_stream* stream = nullptr;
                         lanemath_status status = lanemath_graph_from_bytes(
                             model.data(), std::ssize(model), nullptr, &graph);
                         if (status == LANEMATH_OK) {
                           status = lanemath_plan_create(graph, nullptr, 0, &plan);
                         }
                         if (status == LANEMATH_OK) {
                           status = lanemath_stream_create(plan, nullptr, 0, &stream);
                         }
                         lanemath_graph_destroy(graph);
                         lanemath_plan_destroy(plan);
                         lanemath_stream_destroy(stream);
                         return status;
                       }});
}

TEST_CASE("the other calls that allocate survive every failed allocation") {
  const ScopedThreads threads(1);
  check_every_failure({"a new linear layer", 12, [](float* weight) {
                         lanemath_linear* layer = nullptr;
                         const auto status =
                             lanemath_linear_create(3, 4, weight, weight, nullptr, &layer);
                         lanemath_linear_destroy(layer);
                         return status;
                       }});
  check_every_failure({"repeated rows of a table", 8, [](float* values) {
                         lanemath_optimizer_options options{};
                         options.struct_size = sizeof options;
                         lanemath_optimizer_defaults(LANEMATH_SGD, &options);
                         const float grad[6] = {1, 2, 3, 4, 5, 6};
                         const int64_t rows[] = {3, 0, 3};
                         const lanemath_parameter table{8, values, grad, {}};
                         return lanemath_optimizer_step_rows(&options, 1, LANEMATH_FLOAT32, &table,
                                                             2, 3, rows);
                       }});
  check_every_failure(
      {"AITISA", 0, [](float* /*output*/) {
         int64_t dims[] = {100, 100};
         Tensor tensors[3] = {};
         Status status = aitisa_full(kFloat, {DEVICE_CPU, 0}, dims, 2, 1, &tensors[0]);
         if (status == STATUS_SUCCESS) {
           status = aitisa_dot(tensors[0], tensors[0], &tensors[1]);
         }
         if (status == STATUS_SUCCESS) {
           status = aitisa_softmax(tensors[1], 0, &tensors[2]);
         }
         for (Tensor& tensor : tensors) {
           aitisa_destroy(&tensor);
         }
         return status == STATUS_ALLOC_FAILED ? LANEMATH_OUT_OF_MEMORY : lanemath_status{status};
       }});
}

TEST_CASE("an SRU with a workspace allocates nothing") {
  Random random(2);
  const SruSpec spec{
      .input_size = 200, .hidden_size = 150, .bidirectional = true, .layer_norm = true};
  const Sru model = create_sru(spec, random_state_dict(spec, random));
  const SruInputs inputs = random_inputs(spec, 30, 3, random);
  for (const int count : {1, 2}) {
    const ScopedThreads threads(count);
    std::vector<std::byte> workspace(workspace_size(model, inputs.steps, inputs.batch));
    const Workload run{"", 30 * 3 * 300, [&](float* h) {
                         lanemath_sru_io io{};
                         io.struct_size = sizeof io;
                         io.steps = inputs.steps;
                         io.batch = inputs.batch;
                         io.x = inputs.x.data();
                         io.h = h;
                         io.workspace = workspace.data();
                         io.workspace_bytes = std::ssize(workspace);
                         return lanemath_sru_run(model.get(), &io);
                       }};
    CHECK(heap_use_of(run).allocations == 0);
  }
}

TEST_CASE("once the largest team has run, calls neither start threads nor ask for limits") {
  const auto run_on = [](int count) {
    const ScopedThreads threads(count);
    const SystemUse before = system_use();
    CHECK(all_match_serial());
    return system_use() - before;
  };
  serial_outputs();
  CHECK(run_on(9).threads_started > 0);
  for (const int count : {2, 9, 3, 8}) {
    const SystemUse use = run_on(count);
    CHECK((use.threads_started == 0 && use.limits_asked == 0));
  }
}

TEST_CASE("a large call reuses the working memory of the one before") {
  const ScopedThreads threads(1);
  for (const Workload& workload :
       {sru_workload(100, 16, 128, LANEMATH_PRECISION_F32), classic_sru_workload(100, 16, 128)}) {
    CAPTURE(workload.name);
    CHECK(heap_use_of(workload).allocations > 0);
    std::vector<float> output = workload.fresh_output();
    must_succeed(workload.call(output.data()));
    start_watching();
    const lanemath_status status = workload.call(output.data());
    const HeapUse use = stop_watching();
    must_succeed(status);
    CHECK(use.allocations == 0);
  }
}

TEST_CASE("ten times the steps or the batch takes no more memory") {
  const ScopedThreads threads(1);
  const auto peak = [](const Workload& workload) { return heap_use_of(workload).peak_bytes; };
  const auto model = [](int steps, int batch) {
    return sru_workload(steps, batch, 32, LANEMATH_PRECISION_F32);
  };
  CHECK(peak(model(4000, 2)) <= peak(model(400, 2)));
  CHECK(peak(model(2, 3840)) <= peak(model(2, 384)));
  CHECK(peak(classic_sru_workload(4000, 2, 32)) <= peak(classic_sru_workload(400, 2, 32)));
  CHECK(peak(classic_sru_workload(2, 3840, 32)) <= peak(classic_sru_workload(2, 384, 32)));
}
