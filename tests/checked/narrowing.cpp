// bf16 and int8 on features that were never standardised, with that folded into the weights.
#include <lanemath/linear.h>
#include <lanemath/models.h>

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/outcome.h"
#include "tests/support/rnn_model.h"
#include "tests/support/sru_model.h"

using namespace lanemath::test;

namespace {

using Floats = std::vector<float>;
using SharedLinear = std::shared_ptr<lanemath_linear>;

constexpr lanemath_precision kNarrow[] = {LANEMATH_PRECISION_BF16, LANEMATH_PRECISION_INT8};
constexpr double kMostError = 0.02;

// A raw feature is its standardised self times its size, plus its mean.
struct Features {
  Features(const std::string& kind, std::size_t count) : sizes(count, 1), means(count, 0) {
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_the_one = i == count / 3;
      if (kind == "spread") {
        sizes[i] = std::pow(100.0F, 2 * static_cast<float>(i) / static_cast<float>(count - 1) - 1);
      } else if (kind == "one large" && is_the_one) {
        sizes[i] = 300;
      } else if (kind == "one small" && is_the_one) {
        sizes[i] = 1.0F / 300;
      } else if ((kind == "one offset" && is_the_one) || kind == "all offset") {
        sizes[i] = 7;
        means[i] = 1013;
      } else if (kind == "slight offset" && is_the_one) {
        means[i] = 20;
      } else if (kind == "all slightly offset") {
        means[i] = 4;
      }
    }
  }

  [[nodiscard]] Floats raw(Floats x) const {
    for (std::size_t k = 0; k < x.size(); ++k) {
      x[k] = x[k] * sizes[k % sizes.size()] + means[k % sizes.size()];
    }
    return x;
  }

  // Changes one output's weights, `stride` apart, to take raw features. Without a bias to take the
  // means, it leaves out the features that have one.
  void fold(float* weights, std::size_t stride, float* bias) const {
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      float& weight = weights[i * stride];
      weight = bias == nullptr && means[i] != 0 ? 0 : weight / sizes[i];
      if (bias != nullptr) {
        *bias -= weight * means[i];
      }
    }
  }

  void fold(Floats& weights, Floats& bias) const {
    for (std::size_t j = 0; j < bias.size(); ++j) {
      fold(&weights[j * sizes.size()], 1, &bias[j]);
    }
  }

  Floats sizes;
  Floats means;
};

auto every_kind() {
  return Catch::Generators::values<std::string>({"plain", "spread", "one large", "one small",
                                                 "one offset", "slight offset", "all offset",
                                                 "all slightly offset"});
}

double relative_error(const Floats& got, const Floats& want) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < want.size(); ++i) {
    error += std::pow(got[i] - want[i], 2);
    size += std::pow(want[i], 2);
  }
  return std::sqrt(error / size);
}

SharedLinear create_linear(const Floats& weight, const Floats& bias, lanemath_precision precision) {
  const lanemath_linear_options options{sizeof options, precision, LANEMATH_IDENTITY};
  lanemath_linear* layer = nullptr;
  must_succeed(lanemath_linear_create(std::ssize(weight) / std::ssize(bias), std::ssize(bias),
                                      weight.data(), bias.data(), &options, &layer));
  return {layer, lanemath_linear_destroy};
}

lanemath_linear_config config_of(const SharedLinear& layer) {
  lanemath_linear_config config{};
  config.struct_size = sizeof config;
  must_succeed(lanemath_linear_get_config(layer.get(), &config));
  return config;
}

SharedLinear copy_of(const SharedLinear& layer) {
  lanemath_weights* saved = nullptr;
  must_succeed(lanemath_linear_get_weights(layer.get(), &saved));
  const Weights owner(saved);
  const lanemath_linear_options options{sizeof options, config_of(layer).precision, 0};
  lanemath_linear* copy = nullptr;
  must_succeed(lanemath_linear_load(saved, nullptr, &options, &copy));
  return {copy, lanemath_linear_destroy};
}

Floats run(const SharedLinear& layer, const Floats& x) {
  const lanemath_linear_config config = config_of(layer);
  const int64_t rows = std::ssize(x) / config.in_features;
  Floats y(rows * config.out_features);
  must_succeed(lanemath_linear_run(layer.get(), rows, x.data(), y.data()));
  return y;
}

template <class Spec>
void check_recurrent(const Spec& spec, const StateDict& tensors, const Features& features,
                     Random& random) {
  const Recurrent exact = recurrent(spec, tensors);
  RecurrentInputs inputs = random_inputs(exact, 12, 3, random);
  inputs.x = features.raw(inputs.x);
  const Floats want = run(exact, inputs).y;
  for (const lanemath_precision precision : kNarrow) {
    CAPTURE(precision);
    CHECK(relative_error(run(recurrent(spec, tensors, precision), inputs).y, want) < kMostError);
  }
}

}  // namespace

TEST_CASE("a narrow linear layer stays near f32 on raw features, as does its copy", "[linear]") {
  const std::string kind = GENERATE(every_kind());
  Random random(1);
  for (const std::size_t inputs : {5, 17, 64, 515}) {
    for (const std::size_t outputs : {1, 10, 130}) {
      if (kind == "all slightly offset" && outputs == 1) {
        continue;  // the means may cancel in a single bias, and leave no trace
      }
      const Features features(kind, inputs);
      Floats weight = random.values(outputs * inputs, -0.1, 0.1);
      Floats bias = random.values(outputs, -0.1, 0.1);
      features.fold(weight, bias);
      const Floats x = features.raw(random.values(50 * inputs, -2, 2));
      const Floats want = run(create_linear(weight, bias, LANEMATH_PRECISION_F32), x);
      for (const lanemath_precision precision : kNarrow) {
        CAPTURE(kind, inputs, outputs, precision);
        const SharedLinear layer = create_linear(weight, bias, precision);
        CHECK(relative_error(run(layer, x), want) < kMostError);
        CHECK(same_bits(run(copy_of(layer), x), run(layer, x)));
      }
    }
  }
}

TEST_CASE("a matrix is narrowed whenever that is safe", "[linear]") {
  constexpr std::size_t kSide = 256;
  const std::string kind =
      GENERATE("plain", "spread", "one large", "dead inputs", "unlike outputs");
  Random random(2);
  Floats weight = random.values(kSide * kSide, -0.1, 0.1);
  Floats bias = random.values(kSide, -0.5, 0.5);
  Features(kind, kSide).fold(weight, bias);
  for (std::size_t k = 0; k < weight.size(); ++k) {
    weight[k] *= kind == "dead inputs" && k % 4 == 0 ? static_cast<float>(k % 8) * 1e-20F : 1;
    weight[k] *= kind == "unlike outputs" && k / kSide % 4 == 0 ? 100 : 1;
  }
  CAPTURE(kind);
  const auto bytes_each = [&](lanemath_precision precision) {
    return config_of(create_linear(weight, bias, precision)).packed_bytes / std::ssize(weight);
  };
  CHECK(bytes_each(LANEMATH_PRECISION_BF16) == 2);
  CHECK(bytes_each(LANEMATH_PRECISION_INT8) == 1);
}

TEST_CASE("a narrow LSTM, GRU or RNN stays near f32 on raw features", "[rnn]") {
  const std::string kind = GENERATE(every_kind());
  Random random(3);
  for (const lanemath_cell cell : kRnnCells) {
    for (const int inputs : {17, 130}) {
      CAPTURE(kind, cell, inputs);
      const RnnSpec spec{
          .cell = cell, .input_size = inputs, .hidden_size = 40, .bidirectional = true};
      const Features features(kind, inputs);
      StateDict tensors = random_state_dict(spec, random);
      for (const std::string& suffix : {key_suffix(0, 0), key_suffix(0, 1)}) {
        features.fold(tensors["weight_ih" + suffix].values, tensors["bias_ih" + suffix].values);
      }
      check_recurrent(spec, tensors, features, random);
    }
  }
}

TEST_CASE("a narrow SRU stays near f32 on raw features", "[sru]") {
  constexpr std::size_t kUnits = 40;
  constexpr std::size_t kTerms = 4;  // the second and the third are gates, which have a bias
  const std::string kind = GENERATE(every_kind());
  Random random(4);
  for (const int inputs : {17, 130}) {
    CAPTURE(kind, inputs);
    const SruSpec spec{.input_size = inputs, .hidden_size = kUnits, .num_layers = 1};
    const Features features(kind, inputs);
    StateDict tensors = random_state_dict(spec, random);
    Floats& weight = tensors.at(spec.layer_key(0) + "weight").values;
    Floats& bias = tensors.at(spec.layer_key(0) + "bias").values;
    for (std::size_t j = 0; j < kUnits * kTerms; ++j) {
      const std::size_t gate = j % kTerms - 1;
      features.fold(&weight[j], kUnits * kTerms,
                    gate < 2 ? &bias[gate * kUnits + j / kTerms] : nullptr);
    }
    check_recurrent(spec, tensors, features, random);
  }
}
