#include "bench/recurrent/layer.h"

#include <lanemath/sru.h>

#include <cmath>
#include <span>

namespace bench {
namespace {

void check(Trial& trial, lanemath_status status) {
  if (status != LANEMATH_OK) throw std::runtime_error(LOOKUP(trial, lanemath_last_error)());
}

// The functions that lanemath_sru and lanemath_rnn have alike.
template <class Model, class Options, class Io>
struct Api {
  lanemath_status (*create)(const lanemath_weights*, const Options*, Model**);
  void (*destroy)(Model*);
  lanemath_status (*workspace_size)(const Model*, int64_t, int64_t, int64_t*);
  lanemath_status (*run)(const Model*, const Io*);
};

template <class Model, class Options, class Io>
void measure_model(Trial& trial, Api<Model, Options, Io> api,
                   std::span<const lanemath_named_tensor> tensors, Format format, Io io) {
  lanemath_weights* weights = nullptr;
  check(trial, LOOKUP(trial, lanemath_weights_from_tensors)(tensors.data(), std::ssize(tensors),
                                                            &weights));
  const Options options{.struct_size = sizeof(options),
                        .arguments = R"({"assume_defaults": true})",
                        .precision = format.option};
  Model* created = nullptr;
  const lanemath_status status = api.create(weights, &options, &created);
  LOOKUP(trial, lanemath_weights_destroy)(weights);
  check(trial, status);
  const std::unique_ptr<Model, void (*)(Model*)> model(created, api.destroy);

  check(trial, api.workspace_size(model.get(), io.steps, io.batch, &io.workspace_bytes));
  io.workspace = trial.zeros<char>(io.workspace_bytes);
  trial.measure([&] { check(trial, api.run(model.get(), &io)); });
}

void measure_sru(Trial& trial, LayerShape shape, Format format, Address address,
                 const int64_t* lengths) {
  const Api<lanemath_sru, lanemath_sru_options, lanemath_sru_io> api{
      LOOKUP(trial, lanemath_sru_create), LOOKUP(trial, lanemath_sru_destroy),
      LOOKUP(trial, lanemath_sru_workspace_size), LOOKUP(trial, lanemath_sru_run)};
  const std::array<int64_t, 2> matrix{shape.inputs, sru_columns(shape)};
  const int64_t gates = int64_t{2} * shape.units;
  const int64_t one = 1;
  float scale = 1;
  float* weight = random_weights(trial, matrix[0] * matrix[1], shape.inputs);
  const std::array<lanemath_named_tensor, 4> tensors{
      {{"rnn_lst.0.weight", {weight, LANEMATH_FLOAT32, 2, matrix.data()}},
       {"rnn_lst.0.weight_c", {trial.random(gates), LANEMATH_FLOAT32, 1, &gates}},
       {"rnn_lst.0.bias", {trial.random(gates), LANEMATH_FLOAT32, 1, &gates}},
       {"rnn_lst.0.scale_x", {&scale, LANEMATH_FLOAT32, 1, &one}}}};
  float* c = trial.random(shape.state(), address);
  measure_model(trial, api, tensors, format,
                {.struct_size = sizeof(lanemath_sru_io),
                 .steps = shape.steps,
                 .batch = shape.batch,
                 .x = trial.random(shape.input(), address),
                 .c0 = c,
                 .h = trial.zeros(shape.output(), address),
                 .c = c,
                 .lengths = lengths});
}

void measure_rnn(Trial& trial, Cell cell, LayerShape shape, Format format, Address address,
                 const int64_t* lengths) {
  const Api<lanemath_rnn, lanemath_rnn_options, lanemath_rnn_io> api{
      LOOKUP(trial, lanemath_rnn_create), LOOKUP(trial, lanemath_rnn_destroy),
      LOOKUP(trial, lanemath_rnn_workspace_size), LOOKUP(trial, lanemath_rnn_run)};
  const int64_t rows = int64_t{cell.gates} * shape.units;
  const std::array<int64_t, 2> ih{rows, shape.inputs};
  const std::array<int64_t, 2> hh{rows, shape.units};
  float* weight_ih = random_weights(trial, rows * shape.inputs, shape.inputs);
  float* weight_hh = random_weights(trial, rows * shape.units, shape.units);
  const std::array<lanemath_named_tensor, 4> tensors{
      {{"weight_ih_l0", {weight_ih, LANEMATH_FLOAT32, 2, ih.data()}},
       {"weight_hh_l0", {weight_hh, LANEMATH_FLOAT32, 2, hh.data()}},
       {"bias_ih_l0", {trial.random(rows), LANEMATH_FLOAT32, 1, &rows}},
       {"bias_hh_l0", {trial.random(rows), LANEMATH_FLOAT32, 1, &rows}}}};
  float* h = trial.random(shape.state(), address);
  float* c = cell.kind == LANEMATH_CELL_LSTM ? trial.random(shape.state(), address) : nullptr;
  measure_model(trial, api, tensors, format,
                {.struct_size = sizeof(lanemath_rnn_io),
                 .steps = shape.steps,
                 .batch = shape.batch,
                 .x = trial.random(shape.input(), address),
                 .h0 = h,
                 .c0 = c,
                 .lengths = lengths,
                 .y = trial.zeros(shape.output(), address),
                 .h = h,
                 .c = c});
}

}  // namespace

float* random_weights(Trial& trial, size_t count, int depth, Address address) {
  const double bound = std::sqrt(3.0 / depth);
  return trial.random(count, address, -bound, bound);
}

void measure_layer(Trial& trial, Cell cell, LayerShape shape, Format format, Address address,
                   const int64_t* lengths) {
  if (cell.kind == LANEMATH_CELL_SRU) {
    measure_sru(trial, shape, format, address, lengths);
  } else {
    measure_rnn(trial, cell, shape, format, address, lengths);
  }
}

}  // namespace bench
