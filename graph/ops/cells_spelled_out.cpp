#include <algorithm>
#include <array>

#include "graph/ops/cells.h"
#include "graph/plan/indexing.h"
#include "graph/plan/repetition.h"
#include "graph/plan/weights.h"

namespace lanemath::graph {
namespace {

struct GateActivation {
  std::string name;
  float alpha = 0;
  float beta = 0;
};

// Each takes the next alpha and the next beta of the node's lists, if it has a use for them.
std::vector<GateActivation> with_parameters(Call& call, const std::vector<std::string>& names) {
  struct Defaults {
    std::string_view name;
    float alpha;
    std::optional<float> beta;
  };
  constexpr Defaults kDefaults[] = {
      {"affine", 1, 0},     {"leakyrelu", 0.01F, {}},    {"thresholdedrelu", 1, {}},
      {"scaledtanh", 1, 1}, {"hardsigmoid", 0.2F, 0.5F}, {"elu", 1, {}}};
  const auto next = [&](const char* list, std::size_t& used, float otherwise) {
    const Attribute* given = call.find(list);
    return given != nullptr && used < given->floats.size() ? given->floats[used++] : otherwise;
  };
  std::vector<GateActivation> activations;
  std::size_t alphas = 0;
  std::size_t betas = 0;
  for (const std::string& name : names) {
    GateActivation& activation = activations.emplace_back(GateActivation{name});
    if (const auto* row = std::ranges::find(kDefaults, name, &Defaults::name);
        row != std::end(kDefaults)) {
      activation.alpha = next("activation_alpha", alphas, row->alpha);
      activation.beta = row->beta ? next("activation_beta", betas, *row->beta) : 0;
    }
  }
  return activations;
}

View applied(Call& call, const GateActivation& activation, const View& x) {
  const auto& [name, alpha, beta] = activation;
  constexpr std::pair<std::string_view, Map> kPlain[] = {{"sigmoid", Map::sigmoid},
                                                         {"tanh", Map::tanh},
                                                         {"relu", Map::relu},
                                                         {"softplus", Map::softplus}};
  for (const auto& [plain, function] : kPlain) {
    if (name == plain) {
      return call.map(function, {x});
    }
  }
  if (name == "leakyrelu" || name == "elu") {
    return call.map(name == "elu" ? Map::elu : Map::leaky_relu, {x, alpha});
  }
  if (name == "thresholdedrelu") {
    return call.map(Map::select, {call.map(Map::less, {alpha, x}), x, 0.0});
  }
  if (name == "scaledtanh") {
    return call.map(Map::multiply,
                    {call.map(Map::tanh, {call.map(Map::multiply, {x, beta})}), alpha});
  }
  if (name == "softsign") {
    return call.map(Map::divide, {x, call.map(Map::add, {call.map(Map::abs, {x}), 1.0})});
  }
  View line = call.map(Map::multiply_add, {x, alpha, beta});
  return name == "affine" ? line : call.map(Map::clamp, {line, 0.0, 1.0});
}

// One direction.
class Cell {
 public:
  Cell(Call& call, const RnnConfig& config, const CellWeights& weights, int64_t direction)
      : call_(call), config_(config), units_(weights.r.shape[2]) {
    Builder& builder = call.builder;
    const std::vector<GateActivation> all = with_parameters(call, activations_of(call, config));
    const int64_t each = std::ssize(all) / weights.w.shape[0];
    activations_.assign(all.begin() + direction * each, all.begin() + (direction + 1) * each);
    const int64_t rows = weights.w.shape[1];
    const View bias = weights.bias ? weights.bias->at(0, direction)
                                   : builder.scalar(Type::float32, 0).broadcast({2 * rows});
    w_ = pack_weights(builder, weights.w.sliced(0, direction, 1));
    w_bias_ = bias.sliced(0, 0, rows);
    // A GRU that resets first multiplies by its last gate's weights apart.
    const int64_t first_rows = config.resets_first() ? 2 * units_ : rows;
    const View r = weights.r.sliced(0, direction, 1);
    r_ = pack_weights(builder, r.sliced(1, 0, first_rows));
    r_bias_ = bias.sliced(0, rows, first_rows);
    candidate_ = pack_weights(builder, r.sliced(1, first_rows, rows - first_rows));
    candidate_bias_ = bias.sliced(0, rows + first_rows, rows - first_rows);
    if (weights.peepholes) {
      peepholes_ = weights.peepholes->sliced(0, direction, 1);
    }
  }

  [[nodiscard]] View from_inputs(const View& x) const {
    return multiply(call_.builder, x, w_, w_bias_);
  }

  // Gives the next h and c.
  [[nodiscard]] std::array<View, 2> step(const View& from_x, const View& h, const View& c) const {
    const View from_h = multiply(call_.builder, h, r_, r_bias_);
    const auto sum = [&](int64_t index) {
      return call_.map(Map::add, {gate(from_x, index), gate(from_h, index)});
    };
    if (config_.cell == RnnCell::rnn) {
      return {activated(0, sum(0)), c};
    }
    if (config_.cell == RnnCell::gru) {
      const View update = activated(0, sum(0));
      const View reset = activated(0, sum(1));
      const View recalled = config_.resets_first()
                                ? multiply(call_.builder, call_.map(Map::multiply, {reset, h}),
                                           candidate_, candidate_bias_)
                                : call_.map(Map::multiply, {reset, gate(from_h, 2)});
      const View fresh = activated(1, call_.map(Map::add, {gate(from_x, 2), recalled}));
      return {call_.map(Map::multiply_add, {update, call_.map(Map::subtract, {h, fresh}), fresh}),
              c};
    }
    const auto peeping = [&](int64_t index, const View& cell) {
      return activated(
          0, peepholes_ ? call_.map(Map::multiply_add, {gate(*peepholes_, index), cell, sum(index)})
                        : sum(index));
    };
    const View input = peeping(0, c);
    const View forget = call_.integer("input_forget", 0) != 0
                            ? call_.map(Map::subtract, {1.0, input})
                            : peeping(2, c);
    const View next = call_.map(
        Map::multiply_add, {forget, c, call_.map(Map::multiply, {input, activated(1, sum(3))})});
    return {call_.map(Map::multiply, {peeping(1, next), applied(call_, activations_[2], next)}),
            next};
  }

 private:
  [[nodiscard]] View gate(const View& all, int64_t index) const {
    return all.sliced(1, index * units_, units_);
  }

  [[nodiscard]] View activated(std::size_t index, const View& x) const {
    const float clip = call_.number("clip", 0);
    return applied(call_, activations_[index],
                   call_.find("clip") != nullptr ? call_.map(Map::clamp, {x, -clip, clip}) : x);
  }

  Call& call_;
  const RnnConfig& config_;
  int64_t units_;
  std::vector<GateActivation> activations_;
  Weights w_;
  Weights r_;
  Weights candidate_;
  View w_bias_;
  View r_bias_;
  View candidate_bias_;
  std::optional<View> peepholes_;
};

}  // namespace

CellOutputs plan_spelled_out(Call& call, const RnnConfig& config, const CellWeights& weights,
                             const CellInputs& inputs) {
  Builder& builder = call.builder;
  const int64_t steps = inputs.x.shape[0];
  const View zeros =
      builder.scalar(Type::float32, 0).broadcast({inputs.x.shape[1], weights.r.shape[2]});
  std::array<std::vector<Tensor>, 3> results;
  for (int64_t d = 0; d < weights.w.shape[0]; ++d) {
    const Cell cell(call, config, weights, d);
    const auto directed = [&](const View& view) {
      return d == 1 || config.reverse ? view.sliced(0, steps - 1, steps, -1) : view;
    };
    const auto first = [&](const std::optional<View>& state) {
      return Tensor(Type::float32, state ? state->at(0, d) : zeros);
    };
    const View from_x = directed(cell.from_inputs(inputs.x));
    View is_live;
    if (inputs.lengths) {
      const View times = directed(counting(builder, steps)).with_axis(1);
      is_live =
          builder.as(call.map(Map::less, {times, *inputs.lengths}), Type::float32).with_axis(2);
    }

    Repetition loop(builder, steps, std::nullopt, std::array{first(inputs.h), first(inputs.c)});
    const std::vector<View>& state = loop.carried();
    auto [h, c] = cell.step(take(builder, from_x, 0, loop.counter()), state[0], state[1]);
    View y = h;
    if (inputs.lengths) {
      const View live = take(builder, is_live, 0, loop.counter());
      y = call.map(Map::select, {live, h, 0.0});
      h = call.map(Map::select, {live, h, state[0]});
      c = call.map(Map::select, {live, c, state[1]});
    }
    results[0].emplace_back(Type::float32, directed(loop.stack(y)));
    loop.end(std::array{Tensor(Type::float32, h), Tensor(Type::float32, c)}, std::nullopt);
    results[1].emplace_back(Type::float32, state[0]);
    results[2].emplace_back(Type::float32, state[1]);
  }
  return {view_of(builder, stacked(results[0], 2)), view_of(builder, stacked(results[1], 0)),
          view_of(builder, stacked(results[2], 0))};
}

}  // namespace lanemath::graph
