// Logic and types.
#include <cmath>

#include "graph/ops/numbers.h"

namespace lanemath::graph {
namespace {

// Greater is Less with its inputs swapped.
template <Map function, std::size_t left = 0>
void compare(Call& call) {
  call.give(Type::boolean, call.map(function, {operand(call, left), operand(call, 1 - left)}));
}

void logical_not(Call& call) {
  call.give(Type::boolean, call.map(Map::equal, {call.view(0), 0.0}));
}

void is_nan(Call& call) {
  const View x = call.view(0);
  call.give(Type::boolean, call.map(Map::not_equal, {x, x}));
}

void is_inf(Call& call) {
  const auto equals = [&](const char* wanted, double infinity) {
    return call.map(Map::equal, {call.view(0), call.integer(wanted, 1) != 0 ? infinity : NAN});
  };
  require(is_real(call.type(0)), "its input is ", call.type(0), "; expected a real type");
  call.give(Type::boolean, call.map(Map::max, {equals("detect_positive", INFINITY),
                                               equals("detect_negative", -INFINITY)}));
}

void where(Call& call) {
  const View x = operand(call, 1, 1);
  call.give(call.type(1), call.map(Map::select, {call.as(0, x.type()), x, operand(call, 2, 1)}));
}

bool holds_all_of(Type to, Type from) {
  if (to == from || from == Type::boolean) {
    return true;
  }
  if (is_real(to)) {
    return working_type(from) == Type::float32;
  }
  return (is_byte(from) && working_type(to) == Type::int64) ||
         (from == Type::int32 && to == Type::int64);
}

Tensor converted_to(Call& call, Type to) {
  if (holds_all_of(to, call.type(0))) {
    Tensor same = call.tensor(0);
    same.type = to;
    return same;
  }
  if (to == Type::boolean) {
    return {to, call.map(Map::not_equal, {call.view(0), 0.0})};
  }
  if (!is_real(to) && is_real(call.type(0))) {
    return {to, call.builder.as(call.view(0), to)};
  }
  return wrapped(call.builder, to, call.as(0, computing_type(to)));
}

void cast(Call& call) { call.give(converted_to(call, type_numbered(call.integer("to")))); }
void cast_like(Call& call) {
  call.give(converted_to(call, call.type(1)), 0, call.value(0)->sources);
}

// saturate and round_mode matter only for 8-bit floats.
constexpr Operator kLogicRows[] = {
    {"Equal", compare<Map::equal>, 2},
    {"Less", compare<Map::less>, 2},
    {"LessOrEqual", compare<Map::less_or_equal>, 2},
    {"Greater", compare<Map::less, 1>, 2},
    {"GreaterOrEqual", compare<Map::less_or_equal, 1>, 2},
    {"Not", logical_not},
    {"And", compare<Map::min>, 2},
    {"Or", compare<Map::max>, 2},
    {"Xor", compare<Map::not_equal>, 2},
    {"IsNaN", is_nan},
    {"IsInf", is_inf, 1, "detect_negative detect_positive"},
    {"Where", where, 3},
    {"Cast", cast, 1, "to=1|2|3|6|7|9|10|11|16 saturate round_mode"},
    {"CastLike", cast_like, 2, "saturate round_mode"},
};

}  // namespace

Operators logic_operators() { return kLogicRows; }

}  // namespace lanemath::graph
