// Seeded random LSTM, GRU and RNN models.
#pragma once

#include <lanemath/rnn.h>

#include <memory>
#include <string>

#include "tests/support/checkpoint.h"
#include "tests/support/recurrent.h"

namespace lanemath::test {

inline constexpr lanemath_cell kRnnCells[] = {LANEMATH_CELL_LSTM, LANEMATH_CELL_GRU,
                                              LANEMATH_CELL_RNN};

// The arguments of torch.nn's constructors, and then ONNX's variants.
struct RnnSpec {
  lanemath_cell cell = LANEMATH_CELL_LSTM;
  int input_size = 5;
  int hidden_size = 6;
  int num_layers = 1;
  int proj_size = 0;
  bool bias = true;
  bool batch_first = false;
  bool bidirectional = false;
  bool relu = false;

  bool reverse = false;
  bool linear_before_reset = true;
  bool peepholes = false;

  [[nodiscard]] int gates() const;
  [[nodiscard]] int directions() const { return bidirectional ? 2 : 1; }
  [[nodiscard]] int h_size() const { return proj_size == 0 ? hidden_size : proj_size; }
  [[nodiscard]] int c_size() const { return cell == LANEMATH_CELL_LSTM ? hidden_size : 0; }
  [[nodiscard]] int output_size() const { return h_size() * directions(); }
  [[nodiscard]] std::string arguments() const;  // as a JSON object
};

// What follows "weight_ih" and the like in a key.
std::string key_suffix(int layer, int direction);

// A small model with any combination of the cell's options.
RnnSpec random_rnn_spec(lanemath_cell cell, Random& random);

// The tensors that PyTorch would save for it.
StateDict random_state_dict(const RnnSpec& spec, Random& random);

using Rnn = std::shared_ptr<lanemath_rnn>;

// These throw if the library refuses.
Rnn create_rnn(const StateDict& tensors, const char* arguments = nullptr,
               lanemath_precision precision = LANEMATH_PRECISION_F32);
lanemath_rnn_config config_of(const Rnn& model);
Recurrent recurrent(const RnnSpec& spec, const StateDict& tensors,
                    lanemath_precision precision = LANEMATH_PRECISION_F32);

}  // namespace lanemath::test
