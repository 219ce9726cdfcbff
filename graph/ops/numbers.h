// What the operators that compute share.
#pragma once

#include "graph/ops/call.h"

namespace lanemath::graph {

// Integers of every width are computed as int64, and then wrap.
inline Type computing_type(Type type) {
  return is_real(type) || type == Type::boolean ? working_type(type) : Type::int64;
}

// An input in that type. It has the type of the input `like`.
inline View operand(Call& call, std::size_t input, std::size_t like = 0) {
  require(call.type(input) == call.type(like), "its inputs ", like, " and ", input, " are ",
          call.type(like), " and ", call.type(input), "; expected one type");
  return call.as(input, computing_type(call.type(input)));
}

inline Tensor wrapped(Builder& builder, Type type, const View& result) {
  return {type, is_real(type) || type == Type::boolean ? result : builder.as(result, type)};
}

// In the type of its first input.
inline void give_wrapped(Call& call, const View& result) {
  call.give(wrapped(call.builder, call.type(0), result));
}

}  // namespace lanemath::graph
