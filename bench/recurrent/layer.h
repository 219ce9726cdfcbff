// What the benchmarks of the four cells share: one layer of random weights, timed from C.
#pragma once

#include <lanemath/rnn.h>

#include <array>
#include <vector>

#include "bench/harness/onednn.h"

namespace bench {

// A case's sizes: T x N x I x H.
struct LayerShape {
  int steps;
  int batch;
  int inputs;
  int units;

  [[nodiscard]] int rows() const { return steps * batch; }
  [[nodiscard]] size_t state() const { return size_t{1} * batch * units; }
  [[nodiscard]] size_t input() const { return size_t{1} * rows() * inputs; }
  [[nodiscard]] size_t output() const { return size_t{1} * rows() * units; }
  [[nodiscard]] std::vector<int64_t> sizes() const { return {steps, batch, inputs, units}; }
  bool operator==(const LayerShape&) const = default;
};

struct Cell {
  const char* name;
  lanemath_cell kind;
  int gates;
};

constexpr Cell kLstm{"lstm", LANEMATH_CELL_LSTM, 4};
constexpr Cell kGru{"gru", LANEMATH_CELL_GRU, 3};
constexpr Cell kRnn{"rnn", LANEMATH_CELL_RNN, 1};
constexpr Cell kSru{"sru", LANEMATH_CELL_SRU, 3};

struct Format {
  const char* name;
  Precision precision;
  lanemath_precision option;
  double weight_bytes;
};

constexpr Format kF32{"f32", Precision::f32, LANEMATH_PRECISION_F32, 4};
constexpr Format kBf16{"bf16", Precision::bf16, LANEMATH_PRECISION_BF16, 2};
constexpr Format kInt8{"int8", Precision::int8, LANEMATH_PRECISION_INT8, 1};
constexpr std::array<Format, 3> kFormats{kF32, kBf16, kInt8};

// An SRU whose input is not as wide as its state has a fourth term, for the skip connection.
inline int sru_columns(LayerShape shape) {
  return (shape.inputs == shape.units ? 3 : 4) * shape.units;
}

// For sums of `depth` terms, scaled so that the gates are neither flat nor saturated.
float* random_weights(Trial& trial, size_t count, int depth, Address address = Address::aligned);

// Uses the caller's workspace, and each call goes on from the state that the last one left.
void measure_layer(Trial& trial, Cell cell, LayerShape shape, Format format,
                   Address address = Address::aligned, const int64_t* lengths = nullptr);

}  // namespace bench
