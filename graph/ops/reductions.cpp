// Reductions.
#include "graph/plan/reductions.h"

#include <algorithm>
#include <cmath>

#include "graph/ops/numbers.h"

namespace lanemath::graph {
namespace {

// It keeps the axes.
using Reduction = View (*)(Call& call, const View& x, const Dims& axes);

void give_reduced(Call& call, Reduction reduction) {
  const View x = operand(call, 0);
  Dims axes = axes_in(call.list("axes", 1).value_or(Dims{}), x.rank());
  if (axes.empty() && call.integer("noop_with_empty_axes", 0) == 0) {
    axes = in_order(x.rank());
  }
  std::ranges::sort(axes);
  View result = reduction(call, x, axes);
  for (auto axis = axes.rbegin(); axis != axes.rend() && call.integer("keepdims", 1) == 0; ++axis) {
    result = result.at(*axis, 0);
  }
  give_wrapped(call, result);
}

template <Reduction reduction>
void over_axes(Call& call) {
  give_reduced(call, reduction);
}

template <Reduce kind>
View reduced(Call& call, const View& x, const Dims& axes) {
  return reduce(call.builder, kind, x, axes);
}

// Of no elements it is the type's own limit.
template <Reduce kind>
View extreme(Call& call, const View& x, const Dims& axes) {
  View result = reduce(call.builder, kind, x, axes);
  const Type type = call.type(0);
  if (x.count() > 0 || is_real(type) || type == Type::int64) {
    return result;
  }
  const double values =
      type == Type::boolean ? 2 : std::ldexp(1.0, 8 * static_cast<int>(size_of(type)));
  const double least = type == Type::int8 || type == Type::int32 ? -values / 2 : 0;
  return call.map(Map::clamp, {result, least, least + values - 1});
}

// Of no elements it is 0, as in ONNX Runtime.
View average(Call& call, const View& x, const Dims& axes) {
  return x.count() == 0 ? reduce(call.builder, Reduce::sum, x, axes)
                        : mean_of(call.builder, Reduce::sum, x, axes);
}

View l1(Call& call, const View& x, const Dims& axes) {
  return reduce(call.builder, Reduce::sum, call.map(Map::abs, {x}), axes);
}

View l2(Call& call, const View& x, const Dims& axes) {
  return call.map(Map::sqrt, {reduce(call.builder, Reduce::dot, x, axes)});
}

View log_sum_exp(Call& call, const View& x, const Dims& axes) {
  if (x.type() == Type::int64) {
    return call.builder.as(log_sum_exp(call, call.builder.as(x, Type::float64), axes), Type::int64);
  }
  const View largest = reduce(call.builder, Reduce::max, x, axes);
  const View is_finite = call.map(Map::less, {call.map(Map::abs, {largest}), INFINITY});
  const View shift = call.map(Map::select, {is_finite, largest, 0.0});
  const View terms = call.map(Map::exp, {call.map(Map::subtract, {x, shift})});
  return call.map(Map::add,
                  {call.map(Map::log, {reduce(call.builder, Reduce::sum, terms, axes)}), shift});
}

constexpr std::string_view kReductionAttributes = "axes keepdims noop_with_empty_axes";

constexpr Operator kReductionRows[] = {
    {"ReduceSum", over_axes<reduced<Reduce::sum>>, 2, kReductionAttributes},
    {"ReduceMean", over_axes<average>, 2, kReductionAttributes},
    {"ReduceMax", over_axes<extreme<Reduce::max>>, 2, kReductionAttributes},
    {"ReduceMin", over_axes<extreme<Reduce::min>>, 2, kReductionAttributes},
    {"ReduceProd", over_axes<reduced<Reduce::product>>, 2, kReductionAttributes},
    {"ReduceL1", over_axes<l1>, 2, kReductionAttributes},
    {"ReduceL2", over_axes<l2>, 2, kReductionAttributes},
    {"ReduceSumSquare", over_axes<reduced<Reduce::dot>>, 2, kReductionAttributes},
    {"ReduceLogSumExp", over_axes<log_sum_exp>, 2, kReductionAttributes},
};

}  // namespace

Operators reduction_operators() { return kReductionRows; }

}  // namespace lanemath::graph
