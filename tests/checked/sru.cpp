#include <lanemath/sru.h>

#include <algorithm>
#include <vector>

#include "tests/support/precisions.h"
#include "tests/support/sru_reference.h"

using namespace lanemath::test;

namespace {

void require_matches_reference(const SruSpec& spec, const StateDict& tensors,
                               const SruInputs& inputs, lanemath_precision precision) {
  CAPTURE(spec.arguments(), spec.version_3, precision, inputs.steps, inputs.batch);
  require_within(run_sru(create_sru(spec, tensors, precision), inputs),
                 reference_sru(spec, tensors, inputs, precision));
}

}  // namespace

TEST_CASE("random models match the reference in every precision", "[sru]") {
  Random random(1);
  for (int round = 0; round < 150; ++round) {
    const SruSpec spec = random_spec(random);
    const StateDict tensors = random_state_dict(spec, random);
    const int steps = random.integer(1, 6);
    SruInputs inputs = random_inputs(spec, steps, random.integer(1, 5), random);
    if (random.flag()) {
      inputs.c0.clear();
    }
    if (random.flag()) {
      pad_at_random(inputs, random);
    }
    require_matches_reference(spec, tensors, inputs, kPrecisions[round % 3]);
  }
}

TEST_CASE("long sequences, large batches and wide layers match the reference", "[sru][long]") {
  struct Case {
    SruSpec spec;
    int steps;
    int batch;
  };
  const Case cases[] = {
      {{.input_size = 3, .hidden_size = 5, .projection_size = 2}, 1100, 1},
      {{.input_size = 6, .hidden_size = 3, .num_layers = 3, .bidirectional = true}, 350, 2},
      {{.input_size = 4, .hidden_size = 4, .layer_norm = true, .normalize_after = true}, 2, 700},
      {{.input_size = 5, .hidden_size = 2, .bidirectional = true, .nn_rnn_compatible_return = true},
       3,
       531},
      {{.input_size = 2100, .hidden_size = 9, .num_layers = 1, .layer_norm = true}, 5, 2},
      {{.input_size = 7, .hidden_size = 1100, .num_layers = 1}, 3, 3},
  };
  Random random(2);
  for (const auto& [spec, steps, batch] : cases) {
    const StateDict tensors = random_state_dict(spec, random);
    SruInputs inputs = random_inputs(spec, steps, batch, random);
    pad_at_random(inputs, random);
    for (const lanemath_precision precision : kPrecisions) {
      require_matches_reference(spec, tensors, inputs, precision);
    }
  }
}

TEST_CASE("a layer of extreme but exact operands is as accurate in every precision", "[sru]") {
  Random random(11);
  for (const int width : {3, 34, 131}) {
    const SruSpec spec{.input_size = width,
                       .hidden_size = 17,
                       .num_layers = 1,
                       .bidirectional = true,
                       .version_3 = true};
    StateDict tensors = random_state_dict(spec, random);
    NamedValues& weight = tensors["rnn_lst.0.transform_module.weight"];
    weight.values = extreme_rows(weight.shape[0], width, -13, -10, random);
    SruInputs inputs = random_inputs(spec, 4, 2, random);
    inputs.x = extreme_rows(8, width, -9, -6, random);
    const SruEstimates want = reference_sru(spec, tensors, inputs, LANEMATH_PRECISION_F32);
    for (const lanemath_precision precision : kPrecisions) {
      CAPTURE(width, precision);
      require_within(run_sru(create_sru(spec, tensors, precision), inputs), want);
    }
  }
}

TEST_CASE("a norm keeps its accuracy for inputs far from zero, and for constant ones", "[sru]") {
  Random random(3);
  const SruSpec spec{.input_size = 37, .hidden_size = 9, .num_layers = 1, .layer_norm = true};
  SruInputs inputs = random_inputs(spec, 3, 2, random);
  inputs.x = random.values(inputs.x.size(), 299, 301);
  std::fill_n(inputs.x.begin(), spec.input_size, 0);
  require_matches_reference(spec, random_state_dict(spec, random), inputs, LANEMATH_PRECISION_F32);
}

TEST_CASE("gates saturate cleanly, and rows of zeros are harmless", "[sru]") {
  Random random(4);
  const SruSpec spec{.input_size = 19, .hidden_size = 19, .num_layers = 1, .use_tanh = true};
  StateDict tensors = random_state_dict(spec, random);
  for (float& bias : tensors["rnn_lst.0.bias"].values) {
    bias = random.flag() ? 1e4F : -1e4F;
  }
  SruInputs inputs = random_inputs(spec, 4, 2, random);
  inputs.c0 = random.values(inputs.c0.size(), -1e4, 1e4);
  std::fill_n(inputs.x.begin(), spec.input_size, 0);
  tensors["rnn_lst.0.weight_c"].values.assign(38, 0);
  for (const lanemath_precision precision : kPrecisions) {
    require_matches_reference(spec, tensors, inputs, precision);
  }
}

TEST_CASE("a run of no steps hands its state on, and an empty batch does nothing", "[sru]") {
  Random random(7);
  for (int round = 0; round < 12; ++round) {
    const SruSpec spec = random_spec(random);
    const StateDict tensors = random_state_dict(spec, random);
    require_matches_reference(spec, tensors, random_inputs(spec, 0, 3, random), 0);
    require_matches_reference(spec, tensors, {.steps = 0, .batch = 2}, 0);
    require_matches_reference(spec, tensors, {.steps = 4, .batch = 0}, 0);
  }
}

TEST_CASE("packed weights take at most 1.1 times 4, 2 and 1 bytes each", "[sru][long]") {
  for (const int width : {256, 300, 1024}) {
    const SruSpec spec{.input_size = width, .hidden_size = width, .num_layers = 1};
    const std::vector<float> ones(3 * width * width, 1);
    const NamedValues zeros{{2 * width}, std::vector<float>(2 * width)};
    const StateDict tensors{{"rnn_lst.0.weight", {{width, 3 * width}, ones}},
                            {"rnn_lst.0.weight_c", zeros},
                            {"rnn_lst.0.bias", zeros},
                            {"rnn_lst.0.scale_x", {{1}, {1}}}};
    for (const lanemath_precision precision : kPrecisions) {
      const int64_t least = std::ssize(ones) * (4 >> precision);
      const int64_t bytes = config_of(create_sru(spec, tensors, precision)).packed_bytes;
      CAPTURE(width, precision);
      CHECK(bytes >= least);
      CHECK(bytes <= least * 11 / 10);
    }
  }
}
