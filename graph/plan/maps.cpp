#include "graph/plan/maps.h"

#include <algorithm>
#include <cmath>

#include "graph/plan/costs.h"
#include "graph/steps/plain.h"

namespace lanemath::graph {
namespace {

bool is_vector_along(const View& view, int64_t axis) {
  return !view.varies_along(axis) || view.strides[axis] == 1;
}

// The length of the rows that the kernel would get.
int64_t row_length(std::span<const View> views, const Dims& order) {
  const int64_t inner = order.back();
  int64_t length = views[0].shape[inner];
  for (auto axis = order.rbegin() + 1; axis != order.rend(); ++axis) {
    const auto continues = [&](const View& view) {
      return !is_vector_along(view, inner) ||
             view.strides[*axis] == (view.varies_along(inner) ? length : 0);
    };
    if (views[0].shape[*axis] > 1 && !std::ranges::all_of(views, continues)) {
      break;
    }
    length *= views[0].shape[*axis];
  }
  return length;
}

double cycles_in(std::span<const View> views, const Dims& order) {
  constexpr double kCyclesPerVector = 2;
  constexpr double kCyclesPerRow = 2;
  const int64_t length = row_length(views, order);
  const int64_t rows = views[0].count() / length;
  double cycles =
      static_cast<double>(rows) * (vectors_for(length) * kCyclesPerVector + kCyclesPerRow);
  for (const View& view : views) {
    if (!view.is_constant() && !is_vector_along(view, order.back())) {
      cycles += static_cast<double>(view.compact().count()) * kRearrangingCycles;
    }
  }
  return cycles;
}

Dims best_order(std::span<const View> views) {
  const Dims& shape = views[0].shape;
  Dims best = in_order(shape.size());
  if (views[0].count() <= 1) {
    return best;
  }
  double least = INFINITY;
  const auto consider = [&](const Dims& order) {
    if (shape[order.back()] == 1) {
      return;
    }
    if (const double cycles = cycles_in(views, order); cycles < least) {
      least = cycles;
      best = order;
    }
  };
  const auto size = [](const View& view) {
    return std::pair(view.compact().count(), !view.is_constant());
  };
  const Dims leading = std::ranges::max_element(views, {}, size)->order();
  consider(leading);
  for (const View& view : views) {
    if (const Dims order = view.order(); !view.is_constant() && order != leading) {
      consider(with_last(leading, order.back()));
    }
  }
  consider(with_last(leading, std::ranges::max_element(shape) - shape.begin()));
  return best;
}

}  // namespace

View map(Builder& builder, Map function, std::initializer_list<Argument> arguments) {
  Type type = Type::float32;
  Dims shape;
  for (const Argument& argument : arguments) {
    if (const auto* view = std::get_if<View>(&argument)) {
      type = view->type();
      shape = broadcast_shape(shape, view->shape);
    }
  }
  if (map_kernel(function, type) == nullptr) {
    fail(Failure::unsupported, "it is not offered for ", type);
  }

  // Along an axis where every argument repeats, so does the result. A scalar gets one axis.
  const Dims padded = joined({1}, shape);
  std::vector<View> views;
  Dims varying(padded.size(), 1);
  for (const Argument& argument : arguments) {
    const auto* view = std::get_if<View>(&argument);
    const View whole = view != nullptr ? *view : builder.scalar(type, std::get<double>(argument));
    views.push_back(whole.broadcast(padded).compact());
    varying = broadcast_shape(varying, views.back().shape);
  }
  for (View& view : views) {
    view = view.broadcast(varying);
  }

  const Dims order = best_order(views);
  const View result = builder.allocate(type, varying, order, all_constant(views));
  Step step{.kind = Step::Kind::map, .operands = {result.transposed(order)}, .map = function};
  for (const View& view : views) {
    const bool serves = type != Type::float32 || is_vector_along(view, order.back());
    step.operands.push_back((serves ? view : builder.in_order_of(view, order)).transposed(order));
  }
  builder.emit(std::move(step));
  return result.at(0, 0).broadcast(shape);
}

}  // namespace lanemath::graph
