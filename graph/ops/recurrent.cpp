// Recurrent layers.
#include <algorithm>
#include <cmath>

#include "graph/ops/cells.h"
#include "graph/plan/indexing.h"

namespace lanemath::graph {
namespace {

// ONNX Runtime's quantized LSTM has W and R transposed, and their scales and zero points from here
// on.
constexpr std::size_t kFirstScale = 8;

bool is_quantized(Call& call) { return call.node.type.starts_with("com."); }

std::vector<std::size_t> weight_ports() {
  return {
      kW, kR, kBias, kPeepholes, kFirstScale, kFirstScale + 1, kFirstScale + 2, kFirstScale + 3};
}

RnnConfig config_of(Call& call) {
  call.require_rank(kW, 3, 3);
  call.require_rank(kR, 3, 3);
  RnnConfig config;
  config.cell = call.node.type.ends_with("LSTM") ? RnnCell::lstm : RnnCell::rnn;
  config.cell = call.node.type == "GRU" ? RnnCell::gru : config.cell;
  const std::size_t inner = is_quantized(call) ? 1 : 2;
  const int64_t units = call.integer("hidden_size", call.shape(kR)[inner]);
  config.input_size = static_cast<std::size_t>(call.shape(kW)[inner]);
  config.hidden_size = static_cast<std::size_t>(count_of({units}));
  config.num_layers = 1;
  config.bias = call.has(kBias);
  config.peepholes = call.has(kPeepholes);
  config.bidirectional = call.text("direction", "") == "bidirectional";
  config.reverse = call.text("direction", "") == "reverse";
  config.linear_before_reset =
      config.cell != RnnCell::gru || call.integer("linear_before_reset", 0) != 0;
  config.relu = config.cell == RnnCell::rnn && activations_of(call, config)[0] == "relu";

  const auto directions = static_cast<int64_t>(config.directions());
  const int64_t rows = static_cast<int64_t>(config.gates()) * units;
  for (const auto& [port, columns] : {std::pair(kW, call.shape(kW)[inner]), std::pair(kR, units)}) {
    call.require_shape(port, is_quantized(call) ? Dims{directions, columns, rows}
                                                : Dims{directions, rows, columns});
  }
  for (const auto& [port, count] : {std::pair(kBias, 2 * rows), std::pair(kPeepholes, 3 * units)}) {
    if (call.has(port)) {
      call.require_shape(port, {directions, count});
    }
  }
  return config;
}

CellWeights cell_weights(Call& call) {
  const auto matrix = [&](RecurrentPort port, std::size_t scale) {
    if (!is_quantized(call)) {
      return call.floats(port);
    }
    const View bytes = call.view(port).transposed({0, 2, 1});
    const auto by_row = [&](std::size_t input) {
      const View view = call.as(input, Type::float32);
      return reshape(call.builder, view, {bytes.shape[0], view.count() / bytes.shape[0], 1})
          .broadcast(bytes.shape);
    };
    return call.map(Map::subtract_scale,
                    {call.builder.as(bytes, Type::float32), by_row(scale + 1), by_row(scale)});
  };
  const auto if_given = [&](RecurrentPort port) {
    return call.has(port) ? std::optional(call.floats(port)) : std::nullopt;
  };
  return {matrix(kW, kFirstScale), matrix(kR, kFirstScale + 2), if_given(kBias),
          if_given(kPeepholes)};
}

bool is_finite(Builder& builder, const std::optional<View>& weights) {
  if (!weights) {
    return true;
  }
  const View dense = builder.in_order_of(weights->compact(), weights->order());
  return std::all_of(dense.data<float>(), dense.data<float>() + dense.count(),
                     [](float x) { return std::isfinite(x); });
}

// The model, if the recurrent stack can run it, and else the weights.
struct Layer {
  std::shared_ptr<const RnnModel> model;
  CellWeights weights;

  [[nodiscard]] int64_t bytes() const {
    return model ? static_cast<int64_t>(model->shape().packed_bytes)
                 : (weights.w.count() + weights.r.count()) * int64_t{sizeof(float)};
  }
};

std::shared_ptr<const Layer> layer_of(Call& call, const RnnConfig& config) {
  const bool is_usual = call.are_constant(weight_ports()) && call.find("clip") == nullptr &&
                        call.integer("input_forget", 0) == 0 && config.input_size > 0 &&
                        config.hidden_size > 0 &&
                        activations_of(call, config) == default_activations(config);
  return call.packed(
      weight_ports(), {is_usual, config.reverse, config.relu, config.linear_before_reset}, [&] {
        const CellWeights weights = cell_weights(call);
        const auto finite = [&](const std::optional<View>& view) {
          return is_finite(call.builder, view);
        };
        if (!is_usual ||
            !std::ranges::all_of(std::vector<std::optional<View>>{weights.w, weights.r,
                                                                  weights.bias, weights.peepholes},
                                 finite)) {
          return Layer{nullptr, weights};
        }
        call.builder.spend((weights.w.count() + weights.r.count()) * int64_t{sizeof(float)});
        return Layer{std::make_shared<const RnnModel>(
                         stack_parameters(call.builder, config, weights),
                         is_quantized(call) ? Precision::int8 : call.planner.precision),
                     {}};
      });
}

void prepare_layer(Call& call) {
  if (call.are_constant(weight_ports())) {
    layer_of(call, config_of(call));
  }
}

void recurrent(Call& call) {
  const RnnConfig config = config_of(call);
  call.require_rank(kX, 3, 3);
  const bool is_batch_first = call.integer("layout", 0) != 0;
  const Dims swap = is_batch_first ? Dims{1, 0, 2} : Dims{0, 1, 2};
  CellInputs inputs{call.floats(kX).transposed(swap), {}, {}, {}};
  const Dims& x = inputs.x.shape;
  call.require_shape(kX, permuted({x[0], x[1], static_cast<int64_t>(config.input_size)}, swap));
  for (const auto& [port, state] : {std::pair(kFirstH, &inputs.h), std::pair(kFirstC, &inputs.c)}) {
    if (call.has(port)) {
      call.require_shape(
          port,
          permuted({call.shape(kW)[0], x[1], static_cast<int64_t>(config.hidden_size)}, swap));
      const View first = call.floats(port).transposed(swap);
      const bool is_zero =
          first.is_constant() && first.compact().count() == 1 && *first.data<float>() == 0;
      *state = is_zero ? std::nullopt : std::optional(first);
    }
  }
  if (call.has(kLengths)) {
    call.require_shape(kLengths, {x[1]});
    inputs.lengths = checked_lengths(call.builder, call.indices(kLengths), x[0]);
  }

  const auto layer = layer_of(call, config);
  CellOutputs outputs = layer->model ? plan_on_stack(call, layer->model, inputs)
                                     : plan_spelled_out(call, config, layer->weights, inputs);
  call.give(outputs.y.transposed(is_batch_first ? Dims{1, 0, 2, 3} : Dims{0, 2, 1, 3}));
  for (const auto& [output, state] : {std::pair(1, outputs.h), std::pair(2, outputs.c)}) {
    if (call.wants(output)) {
      // As in ONNX Runtime, a sequence of no steps ends with zeros.
      const View last =
          inputs.lengths
              ? call.map(Map::select,
                         {call.builder.as(*inputs.lengths, Type::float32).with_axis(1), state, 0.0})
              : state;
      call.give(call.type(kX), last.transposed(swap), output);
    }
  }
}

#define LANEMATH_RECURRENT_ATTRIBUTES                                                            \
  "activation_alpha activation_beta clip direction=forward|reverse|bidirectional hidden_size "   \
  "layout=0|1 activations=Sigmoid|Tanh|Relu|sigmoid|tanh|relu|Affine|LeakyRelu|ThresholdedRelu|" \
  "ScaledTanh|HardSigmoid|Elu|Softsign|Softplus"

constexpr Operator kRecurrentRows[] = {
    {"LSTM", recurrent, 8, LANEMATH_RECURRENT_ATTRIBUTES " input_forget", 3, prepare_layer},
    {"GRU", recurrent, 6, LANEMATH_RECURRENT_ATTRIBUTES " linear_before_reset", 2, prepare_layer},
    {"RNN", recurrent, 6, LANEMATH_RECURRENT_ATTRIBUTES, 2, prepare_layer},
    {"com.microsoft.DynamicQuantizeLSTM", recurrent, 12,
     LANEMATH_RECURRENT_ATTRIBUTES " input_forget", 3, prepare_layer},
};

}  // namespace

std::vector<std::string> default_activations(const RnnConfig& config) {
  std::vector<std::string> names;
  for (std::size_t d = 0; d < config.directions(); ++d) {
    if (config.cell != RnnCell::rnn) {
      names.emplace_back("sigmoid");
    }
    names.insert(names.end(), config.cell == RnnCell::lstm ? 2 : 1, config.relu ? "relu" : "tanh");
  }
  return names;
}

std::vector<std::string> activations_of(Call& call, const RnnConfig& config) {
  std::vector<std::string> names = default_activations(config);
  if (const Attribute* given = call.find("activations");
      given != nullptr && !given->texts.empty()) {
    require(given->texts.size() >= names.size(), "it has ", given->texts.size(),
            " activations; expected ", names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      names[i] = given->texts[i];
      std::ranges::for_each(names[i], [](char& letter) { letter |= ' '; });
    }
  }
  return names;
}

Operators recurrent_operators() { return kRecurrentRows; }

}  // namespace lanemath::graph
