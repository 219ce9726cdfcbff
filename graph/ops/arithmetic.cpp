// Arithmetic.
#include <cfloat>
#include <cmath>

#include "graph/ops/numbers.h"

namespace lanemath::graph {
namespace {

template <Map function>
void unary(Call& call) {
  give_wrapped(call, call.map(function, {operand(call, 0)}));
}

View combined(Call& call, Map function) {
  View result = operand(call, 0);
  for (std::size_t i = 1; i < call.input_count(); ++i) {
    result = call.map(function, {result, operand(call, i)});
  }
  return result;
}

template <Map function>
void variadic(Call& call) {
  give_wrapped(call, combined(call, function));
}

void binary(Call& call, Map function) {
  const View x = operand(call, 0);
  const View y = operand(call, 1);
  const bool is_square = function == Map::multiply && x.has_same_elements(y);
  give_wrapped(call, is_square ? call.map(Map::square, {x}) : call.map(function, {x, y}));
}

template <Map function>
void binary(Call& call) {
  binary(call, function);
}

void mean(Call& call) {
  const auto count = static_cast<double>(call.input_count());
  give_wrapped(call, call.map(Map::divide, {combined(call, Map::add), count}));
}

void mod(Call& call) { binary(call, call.integer("fmod", 0) != 0 ? Map::remainder : Map::modulo); }

void reciprocal(Call& call) { give_wrapped(call, call.map(Map::divide, {1.0, operand(call, 0)})); }

// For a base of integers and a real exponent.
View truncated_power(Call& call) {
  Builder& builder = call.builder;
  const View exponent = call.as(1, Type::float64);
  // A root that is whole must not be cut down to the number below by its rounding error.
  constexpr double kNudge = 1 + 0x1p-46;
  const View real = call.map(Map::power, {call.as(0, Type::float64), exponent});
  const View rounded = builder.as(call.map(Map::multiply, {real, kNudge}), Type::int64);
  const View exact = call.map(Map::power, {operand(call, 0), builder.as(exponent, Type::int64)});
  const View is_whole = call.map(Map::equal, {exponent, call.map(Map::floor, {exponent})});
  return call.map(Map::select, {builder.as(is_whole, Type::int64), exact, rounded});
}

void pow(Call& call) {
  const View x = operand(call, 0);
  const bool is_fixed = call.is_constant(1) && count_of(call.shape(1)) == 1;
  const double exponent = is_fixed ? call.numbers(1)[0] : NAN;
  View power;
  if (exponent == 2 || exponent == 3) {
    power = call.map(Map::square, {x});
    power = exponent == 2 ? power : call.map(Map::multiply, {power, x});
  } else if (!is_real(call.type(0)) && is_real(call.type(1))) {
    power = truncated_power(call);
  } else if (is_real(call.type(0)) && !is_real(call.type(1)) && !(std::abs(exponent) < 0x1p24)) {
    // As a float, the exponent might lose its last bit, which gives the sign.
    power = call.map(Map::power, {call.as(0, Type::float64), call.as(1, Type::float64)});
    power = call.builder.as(power, x.type());
  } else {
    power = call.map(Map::power, {x, call.as(1, x.type())});
  }
  give_wrapped(call, power.broadcast(broadcast_shape(x.shape, call.shape(1))));
}

void clip(Call& call) {
  // ONNX's defaults are the largest finite numbers.
  const double widest = call.type(0) == Type::float64 ? DBL_MAX : FLT_MAX;
  const auto bound = [&](std::size_t input, const char* name, double otherwise) -> Argument {
    if (call.has(input)) {
      return reshape(call.builder, operand(call, input), {});
    }
    return call.find(name) == nullptr ? otherwise : call.number(name, 0);
  };
  give_wrapped(call, call.map(Map::clamp, {operand(call, 0), bound(1, "min", -widest),
                                           bound(2, "max", widest)}));
}

constexpr Operator kArithmeticRows[] = {
    {"Add", binary<Map::add>, 2},
    {"Sub", binary<Map::subtract>, 2},
    {"Mul", binary<Map::multiply>, 2},
    {"Div", binary<Map::divide>, 2},
    {"Mod", mod, 2, "fmod"},
    {"Pow", pow, 2},
    {"Neg", unary<Map::negate>},
    {"Abs", unary<Map::abs>},
    {"Sign", unary<Map::sign>},
    {"Reciprocal", reciprocal},
    {"Sqrt", unary<Map::sqrt>},
    {"Exp", unary<Map::exp>},
    {"Log", unary<Map::log>},
    {"Erf", unary<Map::erf>},
    {"Sin", unary<Map::sin>},
    {"Cos", unary<Map::cos>},
    {"Atan", unary<Map::atan>},
    {"Floor", unary<Map::floor>},
    {"Ceil", unary<Map::ceil>},
    {"Round", unary<Map::round>},
    {"Min", variadic<Map::min>, kAnyNumber},
    {"Max", variadic<Map::max>, kAnyNumber},
    {"Sum", variadic<Map::add>, kAnyNumber},
    {"Mean", mean, kAnyNumber},
    {"Clip", clip, 3, "min max"},
};

}  // namespace

Operators arithmetic_operators() { return kArithmeticRows; }

}  // namespace lanemath::graph
