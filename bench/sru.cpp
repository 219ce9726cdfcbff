// A whole SRU layer against the bare matrix product that it contains. Sizes are T x N x I x H.
#include <lanemath/sru.h>
#include <lanemath/sru_classic.h>

#include <array>
#include <cmath>
#include <utility>

#include "bench/harness/case.h"
#include "bench/harness/cblas.h"
#include "bench/harness/onednn.h"

namespace bench {
namespace {

struct SruShape {
  int steps;
  int batch;
  int inputs;
  int units;

  [[nodiscard]] int rows() const { return steps * batch; }
  [[nodiscard]] int columns() const { return (inputs == units ? 3 : 4) * units; }
  [[nodiscard]] size_t weights() const { return size_t{1} * inputs * columns(); }
  [[nodiscard]] size_t state() const { return size_t{1} * batch * units; }
  [[nodiscard]] size_t input() const { return size_t{1} * rows() * inputs; }
  [[nodiscard]] size_t output() const { return size_t{1} * rows() * units; }
  [[nodiscard]] double flops() const { return 2.0 * rows() * inputs * columns(); }
};

constexpr std::array<SruShape, 6> kGrid{{{1, 1, 1024, 1024},
                                         {32, 1, 512, 512},
                                         {128, 1, 512, 512},
                                         {64, 8, 256, 256},
                                         {32, 32, 512, 512},
                                         {50, 64, 1024, 1024}}};

constexpr std::array<SruShape, 8> kOffGrid{{{1, 2, 768, 768},
                                            {75, 1, 300, 300},
                                            {50, 2, 200, 200},
                                            {35, 3, 300, 300},
                                            {20, 6, 768, 768},
                                            {25, 40, 200, 200},
                                            {30, 6, 300, 768},
                                            {10, 40, 768, 200}}};

struct Format {
  std::string name;
  Precision precision;
  lanemath_precision option;
  double weight_bytes;
};

std::array<Format, 3> formats() {
  return {{{"f32", Precision::f32, LANEMATH_PRECISION_F32, 4},
           {"bf16", Precision::bf16, LANEMATH_PRECISION_BF16, 2},
           {"int8", Precision::int8, LANEMATH_PRECISION_INT8, 1}}};
}

// Scaled so that the gates are neither flat nor saturated.
float* random_weights(Trial& trial, SruShape shape, size_t count, Address address) {
  const double bound = std::sqrt(3.0 / shape.inputs);
  return trial.random(count, address, -bound, bound);
}

void measure_classic(Trial& trial, SruShape shape, Address address) {
  const auto inference = LOOKUP(trial, sru_inference);
  const size_t bytes = LOOKUP(trial, sru_get_size)(shape.batch, shape.units, shape.steps);
  float* scratch = trial.zeros(bytes / sizeof(float), address);
  std::array<float*, 4> w{};
  for (float*& matrix : w) {
    matrix = random_weights(trial, shape, size_t{1} * shape.units * shape.inputs, address);
  }
  float* b_f = trial.random(shape.state(), address);
  float* b_r = trial.random(shape.state(), address);
  float* c_0 = trial.random(shape.state(), address);
  float* x = trial.random(shape.input(), address);
  float* h = trial.zeros(shape.output(), address);
  trial.measure([&] {
    if (inference(scratch, shape.batch, shape.steps, shape.inputs, shape.units, w[0], w[1], w[2],
                  w[3], b_f, b_r, c_0, x, h, true, 0) != 0) {
      throw std::runtime_error("sru_inference failed");
    }
  });
}

void check(Trial& trial, lanemath_status status) {
  if (status != LANEMATH_OK) throw std::runtime_error(LOOKUP(trial, lanemath_last_error)());
}

using Model = std::unique_ptr<lanemath_sru, decltype(&lanemath_sru_destroy)>;

Model random_layer(Trial& trial, SruShape shape, lanemath_precision precision) {
  const auto create = LOOKUP(trial, lanemath_sru_create);
  const std::array<int64_t, 2> matrix{shape.inputs, shape.columns()};
  const int64_t gates = int64_t{2} * shape.units;
  const int64_t one = 1;
  float scale = 1;
  float* weight = random_weights(trial, shape, shape.weights(), Address::aligned);
  const std::array<lanemath_named_tensor, 4> tensors{
      {{"rnn_lst.0.weight", {weight, LANEMATH_FLOAT32, 2, matrix.data()}},
       {"rnn_lst.0.weight_c", {trial.random(gates), LANEMATH_FLOAT32, 1, &gates}},
       {"rnn_lst.0.bias", {trial.random(gates), LANEMATH_FLOAT32, 1, &gates}},
       {"rnn_lst.0.scale_x", {&scale, LANEMATH_FLOAT32, 1, &one}}}};

  lanemath_weights* weights = nullptr;
  check(trial,
        LOOKUP(trial, lanemath_weights_from_tensors)(tensors.data(), tensors.size(), &weights));
  const lanemath_sru_options options{.struct_size = sizeof(options), .precision = precision};
  lanemath_sru* model = nullptr;
  const lanemath_status status = create(weights, &options, &model);
  LOOKUP(trial, lanemath_weights_destroy)(weights);
  check(trial, status);
  return {model, LOOKUP(trial, lanemath_sru_destroy)};
}

// Each call goes on from the state that the last one left.
void measure_packed(Trial& trial, SruShape shape, lanemath_precision precision, Address address) {
  const Model model = random_layer(trial, shape, precision);
  float* state = trial.random(shape.state(), address);
  lanemath_sru_io io{.struct_size = sizeof(io),
                     .steps = shape.steps,
                     .batch = shape.batch,
                     .x = trial.random(shape.input(), address),
                     .c0 = state,
                     .h = trial.zeros(shape.output(), address),
                     .c = state};
  const auto workspace_size = LOOKUP(trial, lanemath_sru_workspace_size);
  check(trial, workspace_size(model.get(), io.steps, io.batch, &io.workspace_bytes));
  io.workspace = trial.zeros<char>(io.workspace_bytes, address);
  const auto run = LOOKUP(trial, lanemath_sru_run);
  trial.measure([&] { check(trial, run(model.get(), &io)); });
}

// The peers get aligned arrays, and whichever layout suits them.
struct Product {
  Product(Trial& trial, SruShape shape)
      : m(shape.rows()),
        n(shape.columns()),
        k(shape.inputs),
        x(trial.random(shape.input())),
        w(trial.random(shape.weights())),
        y(trial.zeros(size_t{1} * m * n)) {}

  int m, n, k;
  const float* x;
  const float* w;
  float* y;
};

void measure_blas(Trial& trial, const Product& p) {
  const auto sgemm = LOOKUP(trial, cblas_sgemm);
  const auto product = [&](CblasTranspose form, int m, int n, const float* a, const float* b) {
    const int ldb = form == kTranspose ? p.k : n;
    trial.measure(
        [&] { sgemm(kRowMajor, kNoTranspose, form, m, n, p.k, 1, a, p.k, b, ldb, 0, p.y, n); });
  };
  product(kNoTranspose, p.m, p.n, p.x, p.w);
  product(kTranspose, p.m, p.n, p.x, p.w);
  product(kTranspose, p.n, p.m, p.w, p.x);
  if (p.m > 1) return;
  const auto sgemv = LOOKUP(trial, cblas_sgemv);
  trial.measure([&] { sgemv(kRowMajor, kNoTranspose, p.n, p.k, 1, p.w, p.k, p.x, 1, 0, p.y, 1); });
  trial.measure([&] { sgemv(kRowMajor, kTranspose, p.k, p.n, 1, p.w, p.n, p.x, 1, 0, p.y, 1); });
}

void measure_onednn_sgemm(Trial& trial, const Product& p) {
  const auto sgemm = LOOKUP(trial, dnnl_sgemm);
  trial.measure([&] { sgemm('N', 'N', p.m, p.n, p.k, 1, p.x, p.k, p.w, p.n, 0, p.y, p.n); });
}

Case describe(const std::string& family, const Format& format, SruShape shape, int threads) {
  Demand weights = reading(format.weight_bytes * static_cast<double>(shape.weights()) / threads);
  weights.amount *= threads;
  return {.family = family,
          .operation = format.name,
          .sizes = {shape.steps, shape.batch, shape.inputs, shape.units},
          .threads = threads,
          .flops = shape.flops(),
          .demands = {{"fma-" + format.name, shape.flops()}, weights}};
}

void add_shape(const std::string& set, SruShape shape, int threads, Address address) {
  const std::string bare_f32 = "bare-f32-" + set;
  for (const Format& format : formats()) {
    const std::string suffix = format.name + "-" + set;
    Race& bare = add(describe("bare-" + suffix, format, shape, threads)).onednn([=](Trial& trial) {
      measure_onednn_matmul(trial, format.precision, shape.rows(), shape.inputs, shape.columns());
    });

    Case layer = describe("sru-" + suffix, format, shape, threads);
    layer.peers_from = bare_f32;
    if (format.precision == Precision::f32) {
      bare.onednn([=](Trial& trial) { measure_onednn_sgemm(trial, Product(trial, shape)); })
          .openblas([=](Trial& trial) { measure_blas(trial, Product(trial, shape)); });
      Case classic = layer;
      classic.family = "sru-classic-" + set;
      add(classic).classic([=](Trial& trial) { measure_classic(trial, shape, address); });
      Case from_python = layer;
      from_python.family = "sru-python-" + set;
      add(from_python).python("sru_layer", "lanemath");
    } else {
      layer.beside = "bare-" + suffix;
    }
    add(layer).lanemath(
        [=](Trial& trial) { measure_packed(trial, shape, format.option, address); });
  }
}

void add_streaming_step(int units) {
  const SruShape shape{1, 1, units, units};
  for (const Format& format : formats()) {
    add(describe("sru-step", format, shape, 1)).lanemath([=](Trial& trial) {
      measure_packed(trial, shape, format.option, Address::aligned);
    });
  }
}

// So small a layer that the difference between the two is what Python adds to a call.
void add_call_overhead() {
  const SruShape shape{1, 1, 16, 16};
  Case call{.family = "sru-call-c", .operation = "from C", .sizes = {1, 1, 16, 16}};
  add(call).lanemath([=](Trial& trial) {
    measure_packed(trial, shape, LANEMATH_PRECISION_F32, Address::aligned);
  });
  call.beside = std::exchange(call.family, "sru-call-python");
  call.operation = "from Python";
  add(call).python("sru_layer", "lanemath");
}

void add_sru_family() {
  for (const int threads : {1, 2}) {
    for (const SruShape shape : kGrid) add_shape("grid", shape, threads, Address::aligned);
    for (const SruShape shape : kOffGrid) add_shape("odd", shape, threads, Address::odd);
  }
  for (const int units : {128, 256, 512, 1024}) add_streaming_step(units);
  add_call_overhead();
}

const Registration sru_registration(add_sru_family);

}  // namespace
}  // namespace bench
