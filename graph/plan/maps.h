// Plans elementwise functions.
#pragma once

#include <initializer_list>
#include <variant>

#include "graph/plan/builder.h"

namespace lanemath::graph {

using Argument = std::variant<View, double>;

// The views broadcast, and have one working type, which the numbers take too. The result lies as
// they do, unless another order fills the vectors better.
View map(Builder& builder, Map function, std::initializer_list<Argument> arguments);

}  // namespace lanemath::graph
