// Seeded random SRU models and inputs, and the calls that run them in the library.
#pragma once

#include <lanemath/sru.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/checkpoint.h"
#include "tests/support/recurrent.h"
#include "tests/support/values.h"

namespace lanemath::test {

// The arguments of sru.SRU's constructor, and how the model is saved.
struct SruSpec {
  int input_size = 5;
  int hidden_size = 6;
  int num_layers = 2;
  int projection_size = 0;
  bool bidirectional = false;
  bool use_tanh = false;
  bool has_skip_term = true;
  bool layer_norm = false;
  bool normalize_after = false;
  bool rescale = false;
  bool v1 = false;
  bool proj_input_to_hidden_first = false;
  bool nn_rnn_compatible_return = false;
  bool batch_first = false;

  bool version_3 = false;
  std::string prefix{};

  [[nodiscard]] int output_size() const { return hidden_size * (bidirectional ? 2 : 1); }
  [[nodiscard]] std::string layer_key(int layer) const;
  [[nodiscard]] std::string arguments() const;  // as a JSON object
};

// A small model with any combination of options.
SruSpec random_spec(Random& random);

// The tensors that PyTorch would save for it.
StateDict random_state_dict(const SruSpec& spec, Random& random);

using SruInputs = RecurrentInputs;

// With an initial state, and no padding.
SruInputs random_inputs(const SruSpec& spec, int steps, int batch, Random& random);

struct SruOutputs {
  std::vector<float> h;
  std::vector<float> c;
};

inline bool same_bits(const SruOutputs& a, const SruOutputs& b) {
  return same_bits(a.h, b.h) && same_bits(a.c, b.c);
}

struct DestroySru {
  void operator()(lanemath_sru* model) const { lanemath_sru_destroy(model); }
};
using Sru = std::unique_ptr<lanemath_sru, DestroySru>;

// For a test of refusals. A model that is made after all is destroyed.
lanemath_status try_create_sru(const Weights& weights, const char* arguments = nullptr,
                               const char* prefix = nullptr);

// These throw if the library refuses.
Sru create_sru(const Weights& weights, const char* arguments = nullptr,
               const char* prefix = nullptr, lanemath_precision precision = LANEMATH_PRECISION_F32);
Sru create_sru(const SruSpec& spec, const StateDict& tensors,
               lanemath_precision precision = LANEMATH_PRECISION_F32);
lanemath_sru_config config_of(const Sru& model);
int64_t workspace_size(const Sru& model, int64_t steps, int64_t batch);

Recurrent recurrent(const SruSpec& spec, const StateDict& tensors,
                    lanemath_precision precision = LANEMATH_PRECISION_F32);

// As run() does.
SruOutputs run_sru(const Sru& model, const SruInputs& inputs);

}  // namespace lanemath::test
