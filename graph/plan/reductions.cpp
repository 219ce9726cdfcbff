#include "graph/plan/reductions.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "graph/plan/costs.h"
#include "graph/plan/maps.h"

namespace lanemath::graph {
namespace {

using Kind = Step::Kind;

// One running sum of this many equal terms is off by about 2e-5, and its weights still fit in L2.
constexpr int64_t kMostTermsInOneSum = 2048;
constexpr int64_t kSumsAlongARun = 64;

// The terms with one shape, and with the reduced axes as they lie in memory.
struct Spread {
  View x;
  View w;  // x again, if there is none
  bool is_dot;
  std::size_t kept;
  int64_t outputs;
  int64_t depth;
};

Dims shape_of(const Terms& terms) {
  Dims shape = terms.x.shape;
  for (std::size_t axis = 0; terms.w && axis < shape.size(); ++axis) {
    shape[axis] = shape[axis] == 1 ? terms.w->shape[axis] : shape[axis];
  }
  return shape;
}

Spread spread(const Terms& terms) {
  const Dims shape = shape_of(terms);
  const std::size_t kept = shape.size() - terms.reduced_axes;
  const View x = terms.x.broadcast(shape);
  const View w = terms.w ? terms.w->broadcast(shape) : x;
  Dims order = in_order(kept);
  for (const int64_t axis : (w.is_constant() ? w : x).order()) {
    if (std::cmp_greater_equal(axis, kept)) {
      order.push_back(axis);
    }
  }
  return {.x = x.transposed(order),
          .w = w.transposed(order),
          .is_dot = terms.w.has_value(),
          .kept = kept,
          .outputs = count_of(part_of(shape, 0, kept)),
          .depth = count_of(part_of(shape, kept, shape.size()))};
}

// A constant is rearranged only once, but then takes memory twice.
double rearranging_cycles(const View& view) {
  return static_cast<double>(view.compact().count()) *
         (view.is_constant() ? kCopyCycles : kRearrangingCycles);
}

// The elements that follow each other in both, from `inner` on through the other axes of `axes`.
int64_t run_from(const Spread& terms, std::size_t inner, Range axes) {
  int64_t run = terms.x.shape[inner];
  const auto continues = [&](const View& view, std::size_t axis) {
    return view.strides[axis] == (view.varies_along(inner) ? run * view.strides[inner] : 0);
  };
  for (std::size_t axis = axes.end; axis-- > axes.begin;) {
    if (axis != inner && continues(terms.x, axis) && continues(terms.w, axis)) {
      run *= terms.x.shape[axis];
    }
  }
  return run;
}

struct Form {
  Kind kind;
  double cycles;
};

// Two multipliers and two loads in each cycle, and four cycles for a result.
double tile_cycles(int64_t rows, int64_t columns) {
  const double strips = std::min(vectors_for(columns), rows <= 2 ? 8.0 : 4.0);
  const double height = std::min(static_cast<double>(rows), 8.0);
  const double sums = strips * height;
  return std::max({0.5, (strips + height + 1) / 2 / sums, 4 / sums});
}

Form with_vectors_across(const Spread& terms, std::size_t inner) {
  constexpr double kCyclesToStore = 3;
  const bool is_product =
      terms.is_dot && !(terms.x.varies_along(inner) && terms.w.varies_along(inner));
  const View& vectors = terms.x.varies_along(inner) ? terms.x : terms.w;
  const int64_t columns = run_from(terms, inner, {0, terms.kept});
  const int64_t rows = terms.outputs / columns;
  int64_t sharing = 1;
  for (std::size_t axis = 0; axis < terms.kept; ++axis) {
    sharing *= axis == inner || vectors.varies_along(axis) ? 1 : vectors.shape[axis];
  }
  const double each =
      is_product ? tile_cycles(sharing, columns) : std::max(1.0, 4 / static_cast<double>(rows));
  double cycles = static_cast<double>(rows) * vectors_for(columns) *
                  (static_cast<double>(terms.depth) * each + kCyclesToStore);
  for (const View* view : {&terms.x, &terms.w}) {
    if (view->varies_along(inner) && view->strides[inner] != 1 &&
        (terms.is_dot || view == &terms.x)) {
      cycles += rearranging_cycles(*view);
    }
  }
  return {is_product ? Kind::product : Kind::across, cycles};
}

Form with_vectors_along(const Spread& terms) {
  constexpr double kCyclesToFinish = 8;
  const std::size_t last = terms.x.rank() - 1;
  const bool x_serves = terms.x.strides[last] == 1;
  const bool w_serves = terms.w.strides[last] == 1;
  const int64_t run =
      x_serves && w_serves ? run_from(terms, last, {terms.kept, last}) : terms.x.shape[last];
  const int64_t runs = terms.depth / run;
  const double each = static_cast<double>(runs) * (vectors_for(run) + 2) + kCyclesToFinish;
  return {Kind::along, static_cast<double>(terms.outputs) * each +
                           (x_serves ? 0 : rearranging_cycles(terms.x)) +
                           (w_serves || !terms.is_dot ? 0 : rearranging_cycles(terms.w))};
}

Form best_form(const Spread& terms, std::size_t inner) {
  const Form across = with_vectors_across(terms, inner);
  if (terms.depth == 1) {
    return across;
  }
  const Form along = with_vectors_along(terms);
  return along.cycles < across.cycles ? along : across;
}

// With a stride of 1 along `axis`, where it then has all its elements even if they only repeat.
View contiguous_along(Builder& builder, const View& view, std::size_t axis) {
  if (view.shape[axis] == 1 || view.strides[axis] == 1) {
    return view;
  }
  View once = view.compact();
  once.shape[axis] = view.shape[axis];
  return builder
      .copied_to_read(once, view.type(), with_last(view.order(), static_cast<int64_t>(axis)))
      .broadcast(view.shape);
}

double neutral_of(Reduce reduce) {
  if (reduce == Reduce::min || reduce == Reduce::max) {
    return reduce == Reduce::min ? INFINITY : -INFINITY;
  }
  return reduce == Reduce::product ? 1 : 0;
}

View divided(Builder& builder, const View& total, int64_t divisor) {
  return divisor == 1 ? total : map(builder, Map::divide, {total, static_cast<double>(divisor)});
}

// Adds up two shorter sums, so that rounding errors do not pile up.
void reduce_in_halves(Builder& builder, const View& result, const Terms& terms, const Spread& all) {
  std::size_t axis = all.kept;
  while (all.x.shape[axis] == 1) {
    ++axis;
  }
  const auto half = [&](int64_t first, int64_t count, const std::optional<View>& start) {
    Terms part{terms.reduce, terms.reduced_axes, all.x.sliced(axis, first, count), {}, start};
    if (all.is_dot) {
      part.w = all.w.sliced(axis, first, count);
    }
    View sum = builder.allocate(result.type(), result.shape, result.order(), terms.is_constant());
    reduce_into(builder, sum, part);
    return sum;
  };
  const int64_t middle = all.x.shape[axis] / 2;
  const View low = half(0, middle, terms.start);
  const View high = half(middle, all.x.shape[axis] - middle, std::nullopt);
  builder.copy(divided(builder, map(builder, Map::add, {low, high}), terms.divisor), result);
}

// Gives the operands the strides that a kernel of this kind needs.
void lay_out(Builder& builder, Kind kind, Spread& terms, View& start, std::size_t inner) {
  const std::size_t axis = kind == Kind::along ? terms.x.rank() - 1 : inner;
  if (terms.is_dot && kind != Kind::along &&
      terms.x.varies_along(inner) == (kind == Kind::product)) {
    std::swap(terms.x, terms.w);
  }
  if (kind != Kind::product) {
    terms.x = contiguous_along(builder, terms.x, axis);
  }
  terms.w = terms.is_dot ? contiguous_along(builder, terms.w, axis) : terms.x;
  if (kind != Kind::along && start.varies_along(inner)) {
    start = contiguous_along(builder, start, inner);
  }
}

}  // namespace

Dims Terms::result_shape() const { return part_of(shape_of(*this), 0, x.rank() - reduced_axes); }

bool Terms::is_constant() const {
  return x.is_constant() && (!w || w->is_constant()) && (!start || start->is_constant());
}

double cycles_for(const Terms& terms, std::size_t inner_axis) {
  const Spread all = spread(terms);
  return all.outputs == 0 || all.depth == 0 ? 0 : best_form(all, inner_axis).cycles;
}

void reduce_into(Builder& builder, const View& result, const Terms& terms) {
  const Type type = result.type();
  Spread all = spread(terms);
  View start = terms.start ? *terms.start : builder.scalar(type, neutral_of(terms.reduce));
  start = start.broadcast(result.shape);
  if (all.outputs == 0 || all.depth == 0) {
    builder.copy(divided(builder, start, terms.divisor), result);
    return;
  }

  Dims order = result.order();
  const auto inner = static_cast<std::size_t>(order.back());
  const bool is_scattered = result.shape[inner] > 1 && result.strides[inner] != 1;
  const Kind kind = type == Type::float32 ? best_form(all, inner).kind : Kind::along;
  if ((is_scattered && kind != Kind::along) ||
      (terms.divisor != 1 && (type != Type::float32 || kind == Kind::product))) {
    Terms undivided = terms;
    undivided.divisor = 1;
    builder.copy(divided(builder, reduce(builder, undivided), terms.divisor), result);
    return;
  }
  if (type == Type::float32) {
    const int64_t sums = kind == Kind::along ? std::min(all.x.shape.back(), kSumsAlongARun) : 1;
    if (terms.reduce <= Reduce::sum && all.depth > kMostTermsInOneSum * sums) {
      reduce_in_halves(builder, result, terms, all);
      return;
    }
    lay_out(builder, kind, all, start, inner);
  }

  order = joined(order, part_of(in_order(all.x.rank()), all.kept, all.x.rank()));
  const auto repeated = [&](View view) {
    view.shape = all.x.shape;
    view.strides.resize(all.x.rank());
    return view.transposed(order);
  };
  const View w = all.is_dot ? all.w : builder.scalar(type, 0).broadcast(all.x.shape);
  builder.emit({.kind = kind,
                .operands = {repeated(result), all.x.transposed(order), w.transposed(order),
                             repeated(start)},
                .reduce = terms.reduce,
                .reduced_axes = terms.reduced_axes,
                .divisor = static_cast<float>(terms.divisor)});
}

View reduce(Builder& builder, const Terms& terms) {
  const Dims shape = terms.result_shape();
  // A tie goes to the layout of x. If both sides are data, it goes to row-major, as a softmax
  // wants.
  Dims order = terms.w && !terms.w->is_constant() ? in_order(terms.x.rank()) : terms.x.order();
  order.erase_if([&](int64_t axis) { return axis >= std::ssize(shape); });
  int64_t best = order.back();
  double least = INFINITY;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    const double cycles = shape[*axis] > 1 ? cycles_for(terms, *axis) : INFINITY;
    if (cycles < least) {
      least = cycles;
      best = *axis;
    }
  }
  // Beside the best one, axes that x lacks go by their place in the shape, as in a matrix product.
  order = with_last(terms.w ? in_order(shape.size()) : order, best);
  View result = builder.allocate(terms.x.type(), shape, order, terms.is_constant());
  reduce_into(builder, result, terms);
  return result;
}

View reduce(Builder& builder, Reduce kind, const View& x, const Dims& axes, int64_t divisor) {
  Dims order = in_order(x.rank());
  Dims shape = x.shape;
  for (const int64_t axis : axes) {
    order = with_last(order, axis);
    shape[axis] = 1;
  }
  // Terms need an axis that is kept, and one that is reduced.
  Terms terms{kind, axes.size() + 1, x.transposed(order).with_axis(0)};
  terms.x = terms.x.with_axis(terms.x.rank());
  terms.divisor = divisor;
  if (kind == Reduce::dot) {
    terms.w = terms.x;
  }
  return reduce(builder, terms).reshaped(shape).value();
}

}  // namespace lanemath::graph
