// `realtime_host LIBRARY` counts the allocations, locks and system calls of real-time calls.
//
// Nothing is warm. Each case has a new process, which loads the library with lazy binding and makes
// one model, and a new thread, whose first act is the call.
#include <dlfcn.h>
#include <lanemath/lanemath.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tests/guest/watched_heap.h"
#include "tests/guest/watched_system.h"
#include "tests/support/sample_graphs.h"

#define LOOKUP(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

using namespace lanemath::test;

namespace {

constexpr int kSkipped = 77;

// Large enough that a call would be worth threads, and a multiple of no vector.
constexpr int64_t kWidth = 250;
constexpr int64_t kSteps = 40;
constexpr int64_t kBatch = 5;

const char* library_path = nullptr;
void* library = nullptr;

using Call = std::function<lanemath_status()>;

// Each case's process ends without freeing anything.
float* floats(int64_t count) {
  auto* values = new float[count];
  for (int64_t i = 0; i < count; ++i) {
    values[i] = 0.05F * static_cast<float>(i % 17 - 8) / static_cast<float>(1 + i % 5 * 30);
  }
  return values;
}

void must_succeed(lanemath_status status) {
  if (status != LANEMATH_OK) {
    (void)std::fprintf(stderr, "%s\n", LOOKUP(lanemath_last_error)());
    _exit(EXIT_FAILURE);
  }
}

using Shapes = std::map<std::string, std::vector<int64_t>>;

lanemath_weights* weights_with(const Shapes& shapes) {
  std::vector<lanemath_named_tensor> tensors;
  for (const auto& [name, shape] : shapes) {
    const auto rank = static_cast<int32_t>(shape.size());
    tensors.push_back({name.c_str(),
                       {floats(shape[0] * (rank == 2 ? shape[1] : 1)), LANEMATH_FLOAT32, rank,
                        shape.data(), nullptr}});
  }
  lanemath_weights* weights = nullptr;
  must_succeed(
      LOOKUP(lanemath_weights_from_tensors)(tensors.data(), std::ssize(tensors), &weights));
  return weights;
}

// A streaming step of one sequence, and then a padded batch.
template <class Model, class Io>
Call recurrent_calls(const Model* model, Io io, lanemath_status (*run)(const Model*, const Io*),
                     lanemath_status (*workspace_size)(const Model*, int64_t, int64_t, int64_t*)) {
  static constexpr int64_t kLengths[kBatch] = {kSteps, 1, 0, kSteps - 1, 7};
  static constexpr uint8_t kRestart[kBatch] = {0, 1};
  must_succeed(workspace_size(model, kSteps, kBatch, &io.workspace_bytes));
  io.struct_size = sizeof io;
  io.x = floats(kSteps * kBatch * kWidth);
  io.workspace = new std::byte[io.workspace_bytes];
  io.realtime = 1;
  io.steps = io.batch = 1;
  Io padded = io;
  padded.steps = kSteps;
  padded.batch = kBatch;
  padded.lengths = kLengths;
  padded.restart = kRestart;
  return [=] {
    const lanemath_status status = run(model, &io);
    return status == LANEMATH_OK ? run(model, &padded) : status;
  };
}

Call sru(lanemath_precision precision) {
  const Shapes shapes{
      {"rnn_lst.0.weight", {kWidth, 3 * kWidth}}, {"rnn_lst.0.weight_c", {2 * kWidth}},
      {"rnn_lst.0.bias", {2 * kWidth}},           {"rnn_lst.0.scale_x", {1}},
      {"rnn_lst.0.layer_norm.weight", {kWidth}},  {"rnn_lst.0.layer_norm.bias", {kWidth}}};
  const lanemath_sru_options options{
      sizeof options, nullptr, R"({"use_tanh": true, "assume_defaults": true})", precision, 0};
  lanemath_sru* model = nullptr;
  must_succeed(LOOKUP(lanemath_sru_create)(weights_with(shapes), &options, &model));
  lanemath_sru_io io{};
  io.h = floats(kSteps * kBatch * kWidth);
  io.c0 = io.c = floats(kBatch * kWidth);
  return recurrent_calls(model, io, LOOKUP(lanemath_sru_run), LOOKUP(lanemath_sru_workspace_size));
}

// The count of gates tells an LSTM, a GRU and an RNN apart.
template <int64_t kGates, int64_t kDirections>
Call rnn(lanemath_precision precision) {
  Shapes shapes;
  for (const std::string suffix : {"_l0", kDirections == 2 ? "_l0_reverse" : "_l1"}) {
    shapes["weight_ih" + suffix] = shapes["weight_hh" + suffix] = {kGates * kWidth, kWidth};
    shapes["bias_ih" + suffix] = shapes["bias_hh" + suffix] = {kGates * kWidth};
  }
  const lanemath_rnn_options options{sizeof options, nullptr, R"({"assume_defaults": true})",
                                     precision, LANEMATH_CELL_ANY};
  lanemath_rnn* model = nullptr;
  must_succeed(LOOKUP(lanemath_rnn_create)(weights_with(shapes), &options, &model));
  lanemath_rnn_io io{};
  io.y = floats(kSteps * kBatch * kDirections * kWidth);
  io.h0 = io.h = floats(2 * kBatch * kWidth);
  io.c0 = io.c = kGates == 4 ? floats(2 * kBatch * kWidth) : nullptr;
  return recurrent_calls(model, io, LOOKUP(lanemath_rnn_run), LOOKUP(lanemath_rnn_workspace_size));
}

lanemath_linear* linear_layer(int64_t inputs, lanemath_precision precision) {
  const lanemath_linear_options options{sizeof options, precision, LANEMATH_SIGMOID};
  lanemath_linear* layer = nullptr;
  must_succeed(LOOKUP(lanemath_linear_create)(inputs, kWidth, floats(inputs * kWidth),
                                              floats(kWidth), &options, &layer));
  return layer;
}

Call linear(lanemath_precision precision) {
  constexpr int64_t kRows = 2000;
  const lanemath_linear* layer = linear_layer(kWidth, precision);
  int64_t bytes = 0;
  must_succeed(LOOKUP(lanemath_linear_workspace_size)(layer, kRows, &bytes));
  const lanemath_linear_io io{
      sizeof io, kRows, floats(kRows * kWidth), floats(kRows * kWidth), new std::byte[bytes], bytes,
      1,         0};
  return [=, run = LOOKUP(lanemath_linear_run_io)] { return run(layer, &io); };
}

Call plain_row(lanemath_precision precision) {
  constexpr int64_t kInputs = 8192;
  return [layer = linear_layer(kInputs, precision), x = floats(kInputs), y = floats(kWidth),
          run = LOOKUP(lanemath_linear_run)] { return run(layer, 1, x, y); };
}

// A run of a plan, and then all that a stream may do in real time.
Call graph_calls(const SampleGraph& sample, lanemath_precision precision) {
  lanemath_graph_options options{};
  options.struct_size = sizeof options;
  options.precision = precision;
  lanemath_graph* graph = nullptr;
  must_succeed(LOOKUP(lanemath_graph_from_bytes)(sample.model.data(), std::ssize(sample.model),
                                                 &options, &graph));
  lanemath_plan* plan = nullptr;
  must_succeed(LOOKUP(lanemath_plan_create)(graph, nullptr, 0, &plan));
  lanemath_plan_info info{};
  info.struct_size = sizeof info;
  must_succeed(LOOKUP(lanemath_plan_get_info)(plan, &info));
  const lanemath_state state{info.inputs[0].name, info.outputs[0].name, nullptr};
  lanemath_stream* stream = nullptr;
  must_succeed(LOOKUP(lanemath_stream_create)(plan, &state, 1, &stream));

  std::vector<const void*> inputs;
  for (const Array& input : sample.inputs) {
    inputs.push_back((new std::string(input.bytes()))->data());
  }
  std::vector<void*> outputs;
  for (const lanemath_port& port : std::span(info.outputs, info.output_count)) {
    outputs.push_back(new std::byte[port.bytes]);
  }
  return
      [=, workspace = new std::byte[info.workspace_bytes], run = LOOKUP(lanemath_plan_run),
       step = LOOKUP(lanemath_stream_run), reset = LOOKUP(lanemath_stream_reset),
       get = LOOKUP(lanemath_stream_get_state), set = LOOKUP(lanemath_stream_set_state)]() mutable {
        lanemath_graph_io io{sizeof io,
                             inputs.data(),
                             info.input_count,
                             outputs.data(),
                             info.output_count,
                             workspace,
                             info.workspace_bytes,
                             nullptr,
                             1,
                             0};
        const lanemath_status first = run(plan, &io);
        void* values = outputs[0];
        inputs[0] = outputs[0] = io.workspace = nullptr;
        io.workspace_bytes = 0;
        return std::max({first, set(stream, state.input, values, info.inputs[0].bytes),
                         step(stream, &io), get(stream, state.input, values, info.inputs[0].bytes),
                         reset(stream)});
      };
}

Call graphs(lanemath_precision precision) {
  std::vector<Call> calls;
  for (const SampleGraph& sample : sample_graphs(67)) {
    calls.push_back(graph_calls(sample, precision));
  }
  return [calls] {
    lanemath_status worst = LANEMATH_OK;
    for (const Call& call : calls) {
      worst = std::max(worst, call());
    }
    return worst;
  };
}

// Shows that the counters work: it locks, enters the kernel, and has the library allocate.
Call control(lanemath_precision /*precision*/) {
  return [create = LOOKUP(lanemath_linear_create), weight = floats(1)] {
    std::mutex mutex;
    const std::scoped_lock lock(mutex);
    getppid();
    lanemath_linear* layer = nullptr;
    return create(1, 1, weight, nullptr, nullptr, &layer);
  };
}

struct Counts {
  int64_t allocations;
  int locks;
  int system_calls;
};

std::atomic<int> system_calls = 0;

// From here on, this thread's system calls are counted instead of made.
bool trap_system_calls() {
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 2, 0),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(rules), rules};
  return std::signal(SIGSYS, [](int /*signal*/) { ++system_calls; }) != SIG_ERR &&
         prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

using Prepare = Call (*)(lanemath_precision);

// Ends the process, and leaves the counts in memory that its parent shares.
void run_case(Prepare prepare, lanemath_precision precision, Counts& counts) {
  alarm(60);
  mallopt(M_ARENA_MAX, 1);  // a heap of the thread's own would need a real system call
  library = dlopen(library_path, RTLD_LAZY);
  if (library == nullptr) {
    _exit(EXIT_FAILURE);
  }
  const char* level = std::getenv("LANEMATH_ISA");
  if (level != nullptr && std::string_view(level) != LOOKUP(lanemath_isa)()) {
    _exit(kSkipped);
  }
  const Call call = prepare(precision);
  std::thread([&] {
    if (!trap_system_calls()) {
      _exit(kSkipped);
    }
    const SystemUse before = system_use();
    start_watching();
    const lanemath_status status = call();
    counts = {stop_watching().allocations, (system_use() - before).locks, system_calls};
    _exit(status);
  }).join();
}

Counts counts_of(const char* name, Prepare prepare, lanemath_precision precision) {
  static auto* const shared = static_cast<Counts*>(
      mmap(nullptr, sizeof(Counts), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const pid_t child = fork();
  if (child == 0) {
    run_case(prepare, precision, *shared);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kSkipped) {
    std::puts("skipped: this CPU cannot run the level, or this system cannot trap system calls");
    std::exit(kSkipped);
  }
  if (status != 0) {
    std::printf("%s: its process ended with status %#x\n", name, status);
    std::exit(EXIT_FAILURE);
  }
  std::printf("%s, precision %d: %ld allocations, %d locks, %d system calls\n", name, precision,
              shared->allocations, shared->locks, shared->system_calls);
  return *shared;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::puts("usage: realtime_host LIBRARY");
    return EXIT_FAILURE;
  }
  library_path = argv[1];
  const Counts seen = counts_of("the control", control, LANEMATH_PRECISION_F32);
  bool passes = seen.allocations > 0 && seen.locks > 0 && seen.system_calls > 0;

  const std::pair<const char*, Prepare> cases[] = {{"an SRU", sru},
                                                   {"an LSTM", rnn<4, 1>},
                                                   {"a bidirectional LSTM", rnn<4, 2>},
                                                   {"a GRU", rnn<3, 1>},
                                                   {"an RNN", rnn<1, 1>},
                                                   {"a linear layer", linear},
                                                   {"graphs", graphs},
                                                   {"one row by lanemath_linear_run", plain_row}};
  for (const auto& [name, prepare] : cases) {
    for (const auto precision :
         {LANEMATH_PRECISION_F32, LANEMATH_PRECISION_BF16, LANEMATH_PRECISION_INT8}) {
      const Counts counts = counts_of(name, prepare, precision);
      passes = passes && counts.allocations == 0 && counts.locks == 0 && counts.system_calls == 0;
    }
  }
  return passes ? EXIT_SUCCESS : EXIT_FAILURE;
}
