// An LSTM, GRU or RNN as plain floats: what a checkpoint reader hands to the code that packs it.
// Every shape has been checked, and every value is finite or makes its matrix's read() fail.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "dispatch/layers/weight_matrix.h"

namespace lanemath {

// Numbered as the public constants are.
enum class RnnCell { lstm = 1, gru, rnn };

// The names are those of torch.nn's constructors, and then of ONNX's variants.
struct RnnConfig {
  std::string prefix;
  std::string assumed = "{}";  // as in lanemath_rnn_config
  bool assume_defaults = false;
  bool is_cell = false;  // an LSTMCell or its kin, whose keys have no layer's number
  RnnCell cell = RnnCell::lstm;
  std::size_t input_size = 0;
  std::size_t hidden_size = 0;
  std::size_t num_layers = 0;
  std::size_t proj_size = 0;  // 0 without a projection
  bool bias = true;
  bool batch_first = false;
  bool bidirectional = false;
  bool relu = false;
  bool reverse = false;  // one direction, run backwards
  bool linear_before_reset = true;
  bool peepholes = false;

  [[nodiscard]] std::size_t gates() const {
    if (cell == RnnCell::rnn) {
      return 1;
    }
    return cell == RnnCell::lstm ? 4 : 3;
  }
  [[nodiscard]] bool resets_first() const { return cell == RnnCell::gru && !linear_before_reset; }
  [[nodiscard]] std::size_t directions() const { return bidirectional ? 2 : 1; }
  [[nodiscard]] std::size_t h_size() const { return proj_size == 0 ? hidden_size : proj_size; }
  [[nodiscard]] std::size_t output_size() const { return h_size() * directions(); }
};

// One direction of one layer. Output m * hidden_size + j is gate m of unit j, with the gates in
// PyTorch's order: i, f, g, o for an LSTM, and r, z, n for a GRU.
struct RnnDirectionParameters {
  WeightMatrix weight_ih;
  WeightMatrix weight_hh;
  std::optional<WeightMatrix> weight_hr;
  std::vector<float> bias_ih;  // both are empty in a model without bias
  std::vector<float> bias_hh;
  std::vector<float> peepholes;  // for the gates i, f and o in that order, or empty
};

struct RnnParameters {
  RnnConfig config;
  std::vector<RnnDirectionParameters> directions;  // at layer * config.directions() + direction
};

}  // namespace lanemath
