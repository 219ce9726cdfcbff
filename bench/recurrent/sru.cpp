// A whole SRU layer against the bare matrix product that it contains. Sizes are T x N x I x H.
#include <lanemath/sru_classic.h>

#include <array>
#include <string>

#include "bench/harness/case.h"
#include "bench/harness/cblas.h"
#include "bench/harness/onednn.h"
#include "bench/recurrent/layer.h"

namespace bench {
namespace {

constexpr std::array<LayerShape, 6> kGrid{{{1, 1, 1024, 1024},
                                           {32, 1, 512, 512},
                                           {128, 1, 512, 512},
                                           {64, 8, 256, 256},
                                           {32, 32, 512, 512},
                                           {50, 64, 1024, 1024}}};

constexpr std::array<LayerShape, 8> kOffGrid{{{1, 2, 768, 768},
                                              {75, 1, 300, 300},
                                              {50, 2, 200, 200},
                                              {35, 3, 300, 300},
                                              {20, 6, 768, 768},
                                              {25, 40, 200, 200},
                                              {30, 6, 300, 768},
                                              {10, 40, 768, 200}}};

size_t weight_count(LayerShape shape) { return size_t{1} * shape.inputs * sru_columns(shape); }

void measure_classic(Trial& trial, LayerShape shape, Address address) {
  const auto inference = LOOKUP(trial, sru_inference);
  const size_t bytes = LOOKUP(trial, sru_get_size)(shape.batch, shape.units, shape.steps);
  float* scratch = trial.zeros(bytes / sizeof(float), address);
  std::array<float*, 4> w{};
  for (float*& matrix : w) {
    matrix = random_weights(trial, size_t{1} * shape.units * shape.inputs, shape.inputs, address);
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

// The peers get aligned arrays, and whichever layout suits them.
struct Product {
  Product(Trial& trial, LayerShape shape)
      : m(shape.rows()),
        n(sru_columns(shape)),
        k(shape.inputs),
        x(trial.random(shape.input())),
        w(trial.random(weight_count(shape))),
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

Case describe(const std::string& family, const Format& format, LayerShape shape, int threads) {
  Demand weights =
      reading(format.weight_bytes * static_cast<double>(weight_count(shape)) / threads);
  weights.amount *= threads;
  const double flops = 2.0 * shape.rows() * shape.inputs * sru_columns(shape);
  return {.family = family,
          .operation = format.name,
          .sizes = shape.sizes(),
          .threads = threads,
          .flops = flops,
          .demands = {{std::string("fma-") + format.name, flops}, weights}};
}

void add_shape(const std::string& set, LayerShape shape, int threads, Address address) {
  const std::string bare_f32 = "bare-f32-" + set;
  for (const Format& format : kFormats) {
    const std::string suffix = format.name + ("-" + set);
    Race& bare = add(describe("bare-" + suffix, format, shape, threads)).onednn([=](Trial& trial) {
      measure_onednn_matmul(trial, format.precision, shape.rows(), shape.inputs,
                            sru_columns(shape));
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
      add(from_python).python("recurrent", "lanemath");
    } else {
      layer.beside = "bare-" + suffix;
    }
    add(layer).lanemath([=](Trial& trial) { measure_layer(trial, kSru, shape, format, address); });
  }
}

void add_streaming_step(int units) {
  const LayerShape shape{1, 1, units, units};
  for (const Format& format : kFormats) {
    add(describe("sru-step", format, shape, 1)).lanemath([=](Trial& trial) {
      measure_layer(trial, kSru, shape, format);
    });
  }
}

// What someone without Lanemath would run.
void add_against_torch(LayerShape shape) {
  add({.family = "sru-torch", .operation = "f32", .sizes = shape.sizes()})
      .python("recurrent", "lanemath")
      .python("recurrent", "torch");
}

void add_sru_family() {
  for (const int threads : {1, 2}) {
    for (const LayerShape shape : kGrid) add_shape("grid", shape, threads, Address::aligned);
    for (const LayerShape shape : kOffGrid) add_shape("odd", shape, threads, Address::odd);
  }
  for (const int units : {128, 256, 512, 1024}) add_streaming_step(units);
  add_against_torch({128, 1, 512, 512});
  add_against_torch({64, 8, 256, 256});
}

const Registration sru_registration(add_sru_family);

}  // namespace
}  // namespace bench
