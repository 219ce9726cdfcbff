// One LSTM or GRU layer against the same layer in oneDNN, ONNX Runtime and PyTorch.
#include <algorithm>
#include <string>

#include "bench/harness/case.h"
#include "bench/recurrent/layer.h"

namespace bench {
namespace {

constexpr std::array<LayerShape, 10> kGrid{{{1, 1, 1, 32},
                                            {256, 1, 1, 32},
                                            {1, 1, 128, 128},
                                            {1, 1, 256, 256},
                                            {100, 1, 256, 256},
                                            {100, 1, 512, 512},
                                            {50, 8, 256, 256},
                                            {32, 32, 512, 512},
                                            {28, 256, 28, 128},
                                            {25, 64, 1024, 1024}}};

// Chosen before anything was measured, to show what tuning for the grid would hide.
constexpr std::array<LayerShape, 10> kOffGrid{{{200, 1, 10, 24},
                                               {60, 4, 24, 24},
                                               {1, 1, 40, 100},
                                               {80, 1, 300, 100},
                                               {40, 3, 100, 100},
                                               {50, 2, 64, 150},
                                               {1, 5, 150, 150},
                                               {30, 6, 300, 150},
                                               {35, 2, 80, 400},
                                               {20, 20, 200, 300}}};

constexpr std::array<LayerShape, 6> kNarrow{{{1, 1, 1, 32},
                                             {256, 1, 1, 32},
                                             {200, 1, 10, 24},
                                             {128, 1, 2, 20},
                                             {64, 1, 16, 16},
                                             {256, 1, 1, 8}}};

// From here on, arithmetic rather than reading the weights or the gates' latency sets the pace.
bool is_wide_batch(LayerShape shape) { return shape.batch >= 8 && shape.units >= 256; }

bool is_listed(const auto& shapes, LayerShape shape) {
  return std::find(shapes.begin(), shapes.end(), shape) != shapes.end();
}

Case describe(Cell cell, const std::string& family, Format format, LayerShape shape, int threads) {
  return {.family = cell.name + ("-" + family),
          .operation = format.name,
          .sizes = shape.sizes(),
          .threads = threads,
          .flops = 2.0 * shape.rows() * cell.gates * shape.units * (shape.inputs + shape.units)};
}

void measure_onednn(Trial& trial, Cell cell, LayerShape shape) {
  const size_t columns = size_t{1} * cell.gates * shape.units;
  measure_onednn_rnn(trial,
                     {.gates = cell.gates,
                      .steps = shape.steps,
                      .batch = shape.batch,
                      .inputs = shape.inputs,
                      .units = shape.units,
                      .weight_ih = random_weights(trial, columns * shape.inputs, shape.inputs),
                      .weight_hh = random_weights(trial, columns * shape.units, shape.units),
                      .bias = trial.random(size_t{4} * shape.units),
                      .x = trial.random(shape.input()),
                      .h0 = trial.random(shape.state()),
                      .c0 = trial.random(shape.state()),
                      .y = trial.zeros(shape.output())});
}

// Timed once, for all of Lanemath's precisions.
void add_peers(Cell cell, LayerShape shape, int threads) {
  add(describe(cell, "peers", kF32, shape, threads))
      .onednn([=](Trial& trial) { measure_onednn(trial, cell, shape); })
      .python("recurrent", "onnxruntime")
      .python("recurrent", "torch");
}

void add_layer(Cell cell, const std::string& family, Format format, LayerShape shape, int threads) {
  Case layer = describe(cell, family, format, shape, threads);
  layer.peers_from = cell.name + std::string("-peers");
  if (is_wide_batch(shape)) layer.demands = {{"fma-" + layer.operation, layer.flops}};
  add(layer).lanemath([=](Trial& trial) { measure_layer(trial, cell, shape, format); });
}

void add_shape(Cell cell, const std::string& set, LayerShape shape, int threads) {
  add_peers(cell, shape, threads);
  for (const Format format : kFormats) {
    add_layer(cell, format.name + ("-" + set), format, shape, threads);
  }
  // ONNX Runtime has no quantised GRU.
  if (cell.kind == LANEMATH_CELL_LSTM) {
    add(describe(cell, "quantized-" + set, kInt8, shape, threads))
        .lanemath([=](Trial& trial) { measure_layer(trial, cell, shape, kInt8); })
        .python("recurrent", "onnxruntime");
  }
  if (shape.steps == 1) {
    add(describe(cell, "python-step", kF32, shape, threads))
        .python("recurrent", "lanemath")
        .python("recurrent", "onnxruntime")
        .python("recurrent", "torch");
  }
}

void add_rnn_family() {
  for (const Cell cell : {kLstm, kGru}) {
    for (const int threads : {1, 2}) {
      for (const LayerShape shape : kGrid) add_shape(cell, "grid", shape, threads);
      for (const LayerShape shape : kOffGrid) add_shape(cell, "odd", shape, threads);
      for (const LayerShape shape : kNarrow) {
        if (!is_listed(kGrid, shape) && !is_listed(kOffGrid, shape))
          add_peers(cell, shape, threads);
        add_layer(cell, "narrow", kF32, shape, threads);
      }
    }
  }
}

const Registration rnn_registration(add_rnn_family);

}  // namespace
}  // namespace bench
