// An SRU model as plain floats: what the checkpoint reader hands to the code that packs it.
// Every shape has been checked, and every value is finite or makes its matrix's read() fail.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "dispatch/layers/weight_matrix.h"

namespace lanemath {

// The names are those of sru.SRU's constructor.
struct SruConfig {
  std::string prefix;
  std::string assumed = "{}";  // as in lanemath_sru_config
  std::size_t input_size = 0;
  std::size_t hidden_size = 0;
  std::size_t num_layers = 0;
  std::size_t projection_size = 0;
  bool bidirectional = false;
  bool use_tanh = false;
  bool has_skip_term = true;
  bool layer_norm = false;
  bool normalize_after = false;
  bool proj_input_to_hidden_first = false;
  bool nn_rnn_compatible_return = false;
  bool batch_first = false;  // our own: sru.SRU has no such argument

  [[nodiscard]] std::size_t directions() const { return bidirectional ? 2 : 1; }
  [[nodiscard]] std::size_t output_size() const { return hidden_size * directions(); }
};

struct NormParameters {
  std::vector<float> weight;
  std::vector<float> bias;
};

struct SruLayerParameters {
  std::optional<WeightMatrix> projection;
  WeightMatrix weight;          // output j * terms + m is term m of unit j; 3 or 4 terms
  std::vector<float> weight_c;  // v_f for every unit, then v_r
  std::vector<float> bias;      // b_f for every unit, then b_r
  float scale_x = 1;
  std::optional<NormParameters> norm;

  [[nodiscard]] std::size_t inputs() const { return (projection ? *projection : weight).inputs; }
  [[nodiscard]] std::size_t units() const { return bias.size() / 2; }  // of both directions
};

struct SruParameters {
  SruConfig config;
  std::optional<WeightMatrix> input_to_hidden;
  std::vector<SruLayerParameters> layers;
};

}  // namespace lanemath
