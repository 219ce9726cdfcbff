#include "graph/plan/weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dispatch/layers/linear.h"
#include "graph/plan/costs.h"
#include "graph/plan/maps.h"
#include "graph/plan/placing.h"

namespace lanemath::graph {
namespace {

// Fewer weights come from the cache so quickly that converting the inputs would cost more than it
// saves, and with few inputs each one's rounding counts for much.
constexpr int64_t kLeastNarrowedWeights = 16384;
constexpr int64_t kLeastNarrowedInputs = 64;

// Four vectors, or three if that leaves no rest.
int64_t panel_width(int64_t outputs) {
  const auto vectors = static_cast<int64_t>(vectors_for(outputs));
  return (vectors % 3 == 0 && vectors % 4 != 0 ? 3 : 4) * kPlannedLanes;
}

// Splits an axis into so many panels of that width, from the element `first` on.
View in_panels(const View& view, std::size_t axis, int64_t first, int64_t count, int64_t width) {
  return view.sliced(axis, first, width).with_axis(axis, count, width * view.strides[axis]);
}

View pack_panels(Builder& builder, const View& w) {
  const int64_t width = w.shape[2];
  Dims order = with_last(in_order(w.rank()), 2);
  if (width == 1 && w.shape.back() == 1) {
    order = with_last(order, 0);  // depthwise, so vectors hold groups
  }
  // Rows of more than half a vector start on cache lines.
  Dims shape = w.shape;
  shape[2] =
      width > kPlannedLanes / 2 ? static_cast<int64_t>(vectors_for(width)) * kPlannedLanes : width;
  const View packed = builder.allocate(Type::float32, shape, order, w.is_constant());
  builder.copy(w, packed.sliced(2, 0, width));
  builder.copy(builder.scalar(Type::float32, 0), packed.sliced(2, width, shape[2] - width));
  return packed.sliced(2, 0, width);
}

// Of those that have an element for each output. Zeros if there is none.
std::vector<float> largest_bias(Builder& builder, std::span<const View> biases, int64_t outputs) {
  const auto size = [](std::span<const float> values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  };
  std::vector<float> largest(static_cast<std::size_t>(outputs));
  for (const View& bias : biases) {
    if (bias.count() == outputs) {
      const View row = builder.row_major(bias, Type::float32);
      const std::span values(row.data<float>(), largest.size());
      if (size(values) > size(largest)) {
        largest.assign(values.begin(), values.end());
      }
    }
  }
  return largest;
}

std::shared_ptr<const PackedMatrix> narrowed(Builder& builder, const View& w,
                                             const Narrowing& narrowing) {
  if (narrowing.precision == Precision::f32 || !w.is_constant() || w.shape[0] != 1 ||
      w.count() < kLeastNarrowedWeights || w.count() != w.shape[1] * w.shape.back() ||
      w.shape.back() < kLeastNarrowedInputs || std::cmp_greater(w.shape.back(), kMaxInt8Inputs)) {
    return nullptr;
  }
  const View rows = builder.row_major(w, Type::float32);
  const float* values = rows.data<float>();
  if (!std::all_of(values, values + w.count(), [](float value) { return std::isfinite(value); })) {
    return nullptr;
  }
  const auto inputs = static_cast<std::size_t>(w.shape.back());
  const WeightView view{values, inputs, static_cast<std::size_t>(w.shape[1]), 1, inputs};
  const std::vector<float> bias = largest_bias(builder, narrowing.biases, w.shape[1]);
  PackedMatrix matrix = PackedMatrix::for_linear(narrowing.precision, view, bias.data());
  if (matrix.precision() == Precision::f32) {
    return nullptr;
  }
  matrix.clear_bias();
  builder.spend(static_cast<int64_t>(matrix.bytes()));
  return std::make_shared<const PackedMatrix>(std::move(matrix));
}

View multiply_narrow(Builder& builder, const View& x, const Dims& shape,
                     const std::shared_ptr<const PackedMatrix>& matrix) {
  const std::size_t rows = static_cast<std::size_t>(x.count()) / matrix->inputs();
  const std::size_t bytes = linear_workspace_bytes(*matrix, rows);
  const auto run = [=](void* const* operands, Range, std::size_t threads) {
    run_linear(*matrix, Activation::identity,
               {.rows = rows,
                .x = static_cast<const float*>(operands[2]),
                .y = static_cast<float*>(operands[0]),
                .workspace = {static_cast<std::byte*>(operands[1]), bytes},
                .most_threads = threads});
  };
  View y = builder.allocate(Type::float32, shape, x.is_constant());
  builder.emit({.name = "narrow product",
                .run = run,
                .multiply_adds = x.count() * shape.back(),
                .weight_bytes = static_cast<int64_t>(matrix->bytes())},
               {y, builder.allocate(Type::uint8, {static_cast<int64_t>(bytes)}, x.is_constant())},
               {builder.row_major(x, Type::float32)});
  return y;
}

}  // namespace

int64_t Weights::bytes() const {
  auto total = static_cast<int64_t>(narrow ? narrow->bytes() : 0);
  for (const View& view : panels) {
    total += view.memory->count * int64_t{sizeof(float)};
  }
  return total;
}

Weights pack_weights(Builder& builder, const View& w, const Narrowing& narrowing) {
  Weights weights{{}, narrowed(builder, w, narrowing), w.shape[0], w.shape[1]};
  if (weights.narrow) {
    return weights;
  }
  const int64_t width = panel_width(weights.outputs);
  const int64_t whole = weights.outputs / width;
  if (whole > 0) {
    weights.panels.push_back(pack_panels(builder, in_panels(w, 1, 0, whole, width)));
  }
  if (const int64_t rest = weights.outputs % width; rest > 0 || whole == 0) {
    weights.panels.push_back(pack_panels(builder, in_panels(w, 1, whole * width, 1, rest)));
  }
  return weights;
}

Terms terms_of(const View& x, const View& panels, std::size_t depth_axes) {
  const std::size_t kept = x.rank() - depth_axes;
  Terms terms{Reduce::dot, depth_axes, x.with_axis(kept).with_axis(kept), panels};
  while (terms.w->rank() < terms.x.rank()) {
    terms.w = terms.w->with_axis(0);
  }
  return terms;
}

void multiply_into(Builder& builder, const View& y, const View& x, const Weights& weights,
                   const std::optional<View>& start) {
  if (weights.narrow) {
    const View product = multiply_narrow(builder, x, y.shape, weights.narrow);
    builder.copy(start ? map(builder, Map::add, {product, *start}) : product, y);
    return;
  }
  const std::size_t axis = y.rank() - 1;
  const std::size_t depth_axes = x.rank() - axis;
  int64_t first = 0;
  for (const View& panels : weights.panels) {
    const int64_t count = panels.shape[panels.rank() - depth_axes - 2];
    const int64_t width = panels.shape[panels.rank() - depth_axes - 1];
    Terms terms = terms_of(x, panels, depth_axes);
    if (start) {
      terms.start = in_panels(start->broadcast(y.shape), axis, first, count, width);
    }
    reduce_into(builder, in_panels(y, axis, first, count, width), terms);
    first += count * width;
  }
}

View multiply(Builder& builder, const View& x, const Weights& weights,
              const std::optional<View>& start) {
  const std::size_t last = x.rank() - 1;
  const Dims shape = x.sliced(last, 0, weights.outputs).shape;
  const auto grouped =
      start ? std::optional(start->broadcast(shape).with_axis(last)) : std::nullopt;
  if (weights.panels.size() == 1 && weights.panels[0].shape[1] == 1) {
    Terms terms = terms_of(x.with_axis(last), weights.panels[0], 1);
    terms.start = grouped ? std::optional(grouped->with_axis(last)) : std::nullopt;
    return reduce(builder, terms).at(last, 0).at(last, 0);
  }
  View y =
      builder.allocate(Type::float32, shape, x.is_constant() && weights.is_constant_with(start));
  multiply_into(builder, y.with_axis(last), x.with_axis(last), weights, grouped);
  return y;
}

}  // namespace lanemath::graph
