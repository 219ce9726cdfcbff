#include "tests/guest/workloads.h"

#include <lanemath/lanemath.h>
#include <lanemath/sru_classic.h>

#include <filesystem>
#include <memory>

#include "tests/support/graph_run.h"
#include "tests/support/outcome.h"
#include "tests/support/sru_model.h"
#include "tests/support/threads.h"

namespace lanemath::test {
namespace {

// Owned through a pointer, because the C functions take some of their inputs without const.
std::shared_ptr<float[]> random_floats(std::size_t count, double bound = 1) {
  const auto values = Random(count).values(count, -bound, bound);
  std::shared_ptr<float[]> shared(new float[count]);
  std::ranges::copy(values, shared.get());
  return shared;
}

Workload model_workload(const std::string& name, const SruSpec& spec, int steps, int batch,
                        lanemath_precision precision) {
  Random random(1);
  const std::shared_ptr model = create_sru(spec, random_state_dict(spec, random), precision);
  const auto rows = static_cast<std::size_t>(steps) * batch;
  return {name, rows * spec.output_size(),
          [=, x = random_floats(rows * spec.input_size)](float* h) {
            lanemath_sru_io io{};
            io.struct_size = sizeof io;
            io.steps = steps;
            io.batch = batch;
            io.x = x.get();
            io.h = h;
            return lanemath_sru_run(model.get(), &io);
          }};
}

Workload staged_sru_workload() {
  const SruSpec spec{.input_size = 100,
                     .hidden_size = 80,
                     .projection_size = 64,
                     .bidirectional = true,
                     .layer_norm = true,
                     .proj_input_to_hidden_first = true};
  return model_workload("an SRU with every stage", spec, 150, 1, LANEMATH_PRECISION_BF16);
}

Workload linear_workload() {
  constexpr int kRows = 40;
  constexpr int kWidth = 300;
  const auto values = random_floats(kWidth * kWidth, 0.1);
  const lanemath_linear_options options{sizeof options, LANEMATH_PRECISION_F32, LANEMATH_TANH};
  lanemath_linear* made = nullptr;
  must_succeed(lanemath_linear_create(kWidth, kWidth, values.get(), nullptr, &options, &made));
  return {"a linear layer", kRows * kWidth,
          [=, layer = std::shared_ptr<lanemath_linear>(made, lanemath_linear_destroy)](float* y) {
            return lanemath_linear_run(layer.get(), kRows, values.get(), y);
          }};
}

Workload graph_workload() {
  const Shape shape{1, 32, 40, 40};
  Net net;
  const std::string image =
      net.op("Conv", {net.input(net.floats(shape)), net.weights({32, 32, 3, 3})},
             onnx::integers("pads", {1, 1, 1, 1}));
  const std::string model =
      net.model({net.op("MatMul", {net.op("Tanh", {image}), net.weights({40, 40})})});
  const auto count = static_cast<std::size_t>(count_of(shape));
  return {"a graph", count,
          [plan = make_plan(load_graph(model), net.inputs()), x = random_floats(count)](float* y) {
            const void* input = x.get();
            void* output = y;
            const lanemath_graph_io io{sizeof io, &input, 1, &output, 1, nullptr, 0, nullptr, 0, 0};
            return lanemath_plan_run(plan.get(), &io);
          }};
}

Workload softmax_workload(int axis) {
  static constexpr int64_t kShape[] = {400, 700};
  constexpr std::size_t kCount = kShape[0] * kShape[1];
  return {"softmax along axis " + std::to_string(axis), kCount,
          [=, values = random_floats(kCount, 50)](float* output) {
            const lanemath_tensor x{values.get(), LANEMATH_FLOAT32, 2, kShape, nullptr};
            const lanemath_tensor y{output, LANEMATH_FLOAT32, 2, kShape, nullptr};
            return lanemath_softmax(&x, axis, &y);
          }};
}

Workload adam_workload() {
  constexpr int64_t kCount = 200'000;
  return {"Adam", 3 * kCount, [grad = random_floats(kCount)](float* values) {
            lanemath_optimizer_options options{};
            options.struct_size = sizeof options;
            lanemath_optimizer_defaults(LANEMATH_ADAM, &options);
            const lanemath_parameter parameter{
                kCount, values, grad.get(), {values + kCount, values + 2 * kCount}};
            return lanemath_optimizer_step(&options, 3, LANEMATH_FLOAT32, 1, &parameter);
          }};
}

}  // namespace

Workload sru_workload(int steps, int batch, int width, lanemath_precision precision) {
  const SruSpec spec{.input_size = width, .hidden_size = width, .use_tanh = true};
  return model_workload("an SRU with a batch of " + std::to_string(batch), spec, steps, batch,
                        precision);
}

Workload rnn_workload(int64_t gates, int64_t steps, lanemath_precision precision) {
  constexpr int64_t kWidth = 256;
  const NamedValues matrix{{gates * kWidth, kWidth},
                           Random(3).values(gates * kWidth * kWidth, -0.1, 0.1)};
  const StateDict tensors{{"weight_ih_l0", matrix}, {"weight_hh_l0", matrix}};
  const lanemath_rnn_options options{sizeof options, nullptr, nullptr, precision,
                                     LANEMATH_CELL_ANY};
  lanemath_rnn* made = nullptr;
  must_succeed(lanemath_rnn_create(weights_of(tensors).get(), &options, &made));
  const auto count = static_cast<std::size_t>(steps * kWidth);
  return {gates == 4 ? "an LSTM" : "a GRU", count,
          [=, x = random_floats(count),
           model = std::shared_ptr<lanemath_rnn>(made, lanemath_rnn_destroy)](float* y) {
            lanemath_rnn_io io{};
            io.struct_size = sizeof io;
            io.steps = steps;
            io.batch = 1;
            io.x = x.get();
            io.y = y;
            return lanemath_rnn_run(model.get(), &io);
          }};
}

Workload classic_sru_workload(int steps, int batch, int width) {
  const auto count = static_cast<std::size_t>(steps) * batch * width;
  // The scratch follows the outputs.
  const std::size_t scratch = sru_get_size(batch, width, steps) / sizeof(float);
  return {"sru_inference", count + scratch,
          [=, x = random_floats(count), w = random_floats(width * width, 0.1)](float* h) {
            const int result =
                sru_inference(h + count, batch, steps, width, width, w.get(), w.get(), w.get(),
                              nullptr, x.get(), nullptr, x.get(), x.get(), h, true, 0);
            return result == 0 ? LANEMATH_OK : LANEMATH_OUT_OF_MEMORY;
          }};
}

Workload dot_workload(int64_t side) {
  const auto count = static_cast<std::size_t>(side * side);
  return {"dot", count, [=, values = random_floats(count)](float* output) {
            const int64_t shape[] = {side, side};
            const lanemath_tensor a{values.get(), LANEMATH_FLOAT32, 2, shape, nullptr};
            const lanemath_tensor c{output, LANEMATH_FLOAT32, 2, shape, nullptr};
            return lanemath_dot(&a, &a, &c);
          }};
}

std::vector<float> Workload::run() const {
  std::vector<float> output = fresh_output();
  return call(output.data()) == LANEMATH_OK ? output : std::vector<float>{};
}

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all{sru_workload(40, 1, 200, LANEMATH_PRECISION_F32),
                                         sru_workload(10, 14, 150, LANEMATH_PRECISION_INT8),
                                         staged_sru_workload(),
                                         rnn_workload(4, 12, LANEMATH_PRECISION_F32),
                                         rnn_workload(3, 16, LANEMATH_PRECISION_BF16),
                                         classic_sru_workload(20, 3, 150),
                                         linear_workload(),
                                         graph_workload(),
                                         dot_workload(200),
                                         softmax_workload(0),
                                         softmax_workload(1),
                                         softmax_workload(LANEMATH_ALL_AXES),
                                         adam_workload()};
  return all;
}

const std::vector<std::vector<float>>& serial_outputs() {
  static const auto outputs = [] {
    const ScopedThreads serial(1);
    std::vector<std::vector<float>> all;
    for (const Workload& workload : workloads()) {
      all.push_back(workload.run());
      REQUIRE(!all.back().empty());
    }
    return all;
  }();
  return outputs;
}

bool all_match_serial() {
  return std::ranges::equal(
      workloads(), serial_outputs(),
      [](const auto& workload, const auto& serial) { return same_bits(workload.run(), serial); });
}

int threads_in_process() {
  const std::filesystem::directory_iterator tasks("/proc/self/task");
  return static_cast<int>(std::distance(begin(tasks), end(tasks)));
}

}  // namespace lanemath::test
