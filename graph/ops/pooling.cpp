// Pooling.
#include <algorithm>
#include <cmath>

#include "graph/ops/window.h"
#include "graph/plan/reductions.h"

namespace lanemath::graph {
namespace {

View pooled(Call& call, Reduce kind, Window window, int64_t divisor) {
  Builder& builder = call.builder;
  const Tensor fitted = window.fit(
      call.tensor(0), builder.scalar(Type::float32, kind == Reduce::max ? -INFINITY : 0));
  const auto terms_for = [&](const View& input) {
    return Terms{kind, window.axes.size(), window.over(input), {}, {}, divisor};
  };
  const auto cycles = [&](const Layout& layout) {
    const Terms terms = terms_for(layout.view);
    return layout.cycles + std::min(cycles_for(terms, window.axes.size()),
                                    cycles_for(terms, window.axes.size() + 1));
  };
  const std::vector<Layout> layouts = layouts_for(builder, fitted);
  const Layout& best = *std::ranges::min_element(layouts, {}, cycles);
  const View y = reduce(builder, terms_for(laid_out(builder, fitted, best)));
  return y.transposed(inverse_of(channels_last(y.rank())));
}

void max_pool(Call& call) {
  if (!is_byte(call.type(0))) {
    call.require_floats(0);
  }
  const View y = pooled(call, Reduce::max, Window::sliding(call, call.integers("kernel_shape")), 1);
  // A window of nothing but padding must still give a byte.
  call.give(is_byte(call.type(0))
                ? call.map(Map::max, {y, call.type(0) == Type::int8 ? -128.0 : 0.0})
                : y);
}

// How many of each output's taps count, along one axis.
View counts_along(Call& call, const Window::Axis& axis, int64_t extent) {
  const bool counts_padding = call.integer("count_include_pad", 0) != 0;
  const int64_t low = counts_padding ? 0 : axis.before;
  const int64_t high = axis.before + extent + (counts_padding ? axis.after : 0);
  View counts = call.builder.allocate(Type::float32, {axis.outputs}, true);
  for (int64_t i = 0; i < axis.outputs; ++i) {
    const auto taps_below = [&](int64_t place) {
      return std::clamp<int64_t>((place - i * axis.stride + axis.dilation - 1) / axis.dilation, 0,
                                 axis.taps);
    };
    counts.data<float>()[i] = static_cast<float>(taps_below(high) - taps_below(low));
  }
  return counts;
}

void average_pool(Call& call) {
  call.require_floats(0);
  const Dims kernel = call.integers("kernel_shape");
  const Window window = Window::sliding(call, kernel);
  View counts = call.builder.scalar(Type::float32, 1);
  bool is_uniform = true;
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    const View row = counts_along(call, window.axes[i], call.shape(0)[i + 2]);
    const float* first = row.data<float>();
    is_uniform &=
        std::count(first, first + row.count(), static_cast<float>(kernel[i])) == row.count();
    counts = call.map(Map::multiply, {counts.with_axis(i), row});
  }
  call.give(is_uniform ? pooled(call, Reduce::sum, window, count_of(kernel))
                       : call.map(Map::divide, {pooled(call, Reduce::sum, window, 1),
                                                call.map(Map::max, {counts, 1.0})}));
}

template <Reduce kind>
void global_pool(Call& call) {
  call.require_rank(0, 2);
  const View x = call.floats(0);
  const Dims axes = part_of(in_order(x.rank()), 2, x.rank());
  call.give(kind == Reduce::sum ? mean_of(call.builder, kind, x, axes)
                                : reduce(call.builder, kind, x, axes));
}

constexpr Operator kPoolingRows[] = {
    {"MaxPool", max_pool, 1,
     "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER ceil_mode dilations kernel_shape pads strides "
     "storage_order"},
    {"AveragePool", average_pool, 1,
     "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER ceil_mode dilations kernel_shape pads strides "
     "count_include_pad"},
    {"GlobalMaxPool", global_pool<Reduce::max>},
    {"GlobalAveragePool", global_pool<Reduce::sum>},
};

}  // namespace

Operators pooling_operators() { return kPoolingRows; }

}  // namespace lanemath::graph
