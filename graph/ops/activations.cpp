// Activations.
#include "graph/ops/numbers.h"
#include "graph/plan/reductions.h"

namespace lanemath::graph {
namespace {

template <Map function>
void activation(Call& call) {
  call.give(call.map(function, {call.floats(0)}));
}

void relu(Call& call) { give_wrapped(call, call.map(Map::relu, {operand(call, 0)})); }

void leaky_relu(Call& call) {
  call.give(call.map(Map::leaky_relu, {call.floats(0), call.number("alpha", 0.01F)}));
}

void prelu(Call& call) {
  const View x = operand(call, 0);
  const View slope = operand(call, 1);
  give_wrapped(call, x.type() == Type::float32
                         ? call.map(Map::leaky_relu, {x, slope})
                         : call.map(Map::select, {call.map(Map::less, {x, 0.0}),
                                                  call.map(Map::multiply, {x, slope}), x}));
}

void elu(Call& call) { call.give(call.map(Map::elu, {call.floats(0), call.number("alpha", 1)})); }

void selu(Call& call) {
  const View unit = call.map(Map::elu, {call.floats(0), call.number("alpha", 1.67326319F)});
  call.give(call.map(Map::multiply, {unit, call.number("gamma", 1.05070102F)}));
}

void gelu(Call& call) {
  const View x = call.floats(0);
  if (call.text("approximate", "none") == "none") {
    call.give(call.map(Map::gelu, {x}));
    return;
  }
  // (1 + tanh(u)) / 2 is sigmoid(2 u).
  constexpr double kSlope = 1.5957691216057308;  // 2 sqrt(2 / pi)
  const View factor =
      call.map(Map::multiply_add, {call.map(Map::square, {x}), 0.044715 * kSlope, kSlope});
  call.give(
      call.map(Map::multiply, {x, call.map(Map::sigmoid, {call.map(Map::multiply, {x, factor})})}));
}

void hard_sigmoid(Call& call) {
  const View line = call.map(
      Map::multiply_add, {call.floats(0), call.number("alpha", 0.2F), call.number("beta", 0.5F)});
  call.give(call.map(Map::clamp, {line, 0.0, 1.0}));
}

void softsign(Call& call) {
  const View x = call.floats(0);
  call.give(call.map(Map::divide, {x, call.map(Map::add, {call.map(Map::abs, {x}), 1.0})}));
}

void mish(Call& call) {
  const View x = call.floats(0);
  call.give(call.map(Map::multiply, {x, call.map(Map::tanh, {call.map(Map::softplus, {x})})}));
}

template <bool is_logarithm>
void softmax(Call& call) {
  const View x = call.floats(0);
  // Before this opset, all the axes from the given one on were taken together.
  constexpr int64_t kHasOneAxis = 13;
  const bool has_one_axis = call.node.opset >= kHasOneAxis;
  const std::size_t first = axis_in(call.integer("axis", has_one_axis ? -1 : 1), x.rank());
  const Dims axes = part_of(in_order(x.rank()), first, has_one_axis ? first + 1 : x.rank());
  const View shifted = call.map(Map::subtract, {x, reduce(call.builder, Reduce::max, x, axes)});
  const View terms = call.map(Map::exp, {shifted});
  const View sum = reduce(call.builder, Reduce::sum, terms, axes);
  call.give(is_logarithm ? call.map(Map::subtract, {shifted, call.map(Map::log, {sum})})
                         : call.map(Map::multiply, {terms, call.map(Map::divide, {1.0, sum})}));
}

constexpr Operator kActivationRows[] = {
    {"Relu", relu},
    {"LeakyRelu", leaky_relu, 1, "alpha"},
    {"PRelu", prelu, 2},
    {"Elu", elu, 1, "alpha"},
    {"Selu", selu, 1, "alpha gamma"},
    {"Gelu", gelu, 1, "approximate=none|tanh"},
    {"Sigmoid", activation<Map::sigmoid>},
    {"HardSigmoid", hard_sigmoid, 1, "alpha beta"},
    {"HardSwish", activation<Map::hard_swish>},
    {"Tanh", activation<Map::tanh>},
    {"Softplus", activation<Map::softplus>},
    {"Softsign", softsign},
    {"Mish", mish},
    {"Softmax", softmax<false>, 1, "axis"},
    {"LogSoftmax", softmax<true>, 1, "axis"},
};

}  // namespace

Operators activation_operators() { return kActivationRows; }

}  // namespace lanemath::graph
