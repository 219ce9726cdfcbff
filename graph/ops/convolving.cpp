#include "graph/ops/convolving.h"

#include <cmath>

#include "graph/plan/costs.h"

namespace lanemath::graph {

View in_groups(Call& call, const View& view, std::size_t axis) {
  const int64_t groups = call.integer("group", 1);
  require(groups > 0 && groups <= kMaxElements && view.shape[axis] % groups == 0, view.shape[axis],
          " channels do not make ", groups, " groups");
  const int64_t each = view.shape[axis] / groups;
  return view.sliced(axis, 0, each).with_axis(axis, groups, each * view.strides[axis]);
}

View filters_by_group(Call& call, const View& w) {
  return in_groups(call, w.transposed(channels_last(w.rank())), 0);
}

View windows_by_group(Call& call, const Window& window, const View& input) {
  const View split = in_groups(call, window.over(input), window.axes.size() + 1);
  return split.transposed(with_last(in_order(split.rank()), std::ssize(window.axes) + 2));
}

Window convolution_window(Call& call, std::size_t input) {
  call.require_rank(input, 3);
  const Dims& w = call.shape(input);
  Window window = Window::sliding(call, part_of(w, 2, w.size()));
  require(call.shape(0)[1] == count_of({w[1], call.integer("group", 1)}), "its input ",
          ShapeText{call.shape(0)}, " does not fit its weights ", ShapeText{w});
  return window;
}

Arrangement arrange(Call& call, const Tensor& x, const Dims& shape, bool are_others_constant,
                    std::size_t place_axis,
                    const std::function<Terms(const View& input)>& terms_for) {
  const std::vector<Layout> layouts = layouts_for(call.builder, x);
  const Layout* best = layouts.data();
  bool is_channels_last = true;
  double least = INFINITY;
  // As likely as not, a pooling or a depthwise convolution follows, and wants whole vectors of
  // channels.
  const double later_cycles =
      shape[1] < kPlannedLanes ? 0 : static_cast<double>(count_of(shape)) * kRearrangingCycles / 2;
  for (const Layout& layout : std::span(layouts).first(terms_for ? layouts.size() : 0)) {
    const Terms terms = terms_for(layout.view);
    const Dims kept = terms.result_shape();
    const std::size_t channel_axis = kept.size() - (kept.back() > 1 ? 1 : 3);
    const auto consider = [&](std::size_t axis, std::size_t other, double more_cycles) {
      if (kept[axis] == 1 && kept[other] > 1) {
        return;
      }
      if (const double cycles = layout.cycles + cycles_for(terms, axis) + more_cycles;
          cycles < least) {
        least = cycles;
        best = &layout;
        is_channels_last = axis == channel_axis;
      }
    };
    consider(channel_axis, place_axis, 0);
    consider(place_axis, channel_axis, later_cycles);
  }
  const std::size_t rank = shape.size();
  const View y = call.builder.allocate(
      Type::float32, shape, is_channels_last ? channels_last(rank) : channels_first(rank),
      x.is_constant() && are_others_constant);
  return {laid_out(call.builder, x, *best), y,
          in_groups(call, y.transposed(channels_last(rank)), rank - 1)};
}

View convolve(Call& call, const Tensor& x, Window window, Weights weights,
              const std::optional<View>& bias) {
  const Tensor fitted = window.fit(x, call.builder.scalar(Type::float32, 0));
  Dims shape{x.shape[0], weights.groups * weights.outputs};
  std::size_t place_axis = 0;
  for (std::size_t i = 0; i < window.axes.size(); ++i) {
    for (View& w : weights.panels) {
      w = w.sliced(i + 3, window.axes[i].first_tap, window.axes[i].taps);
    }
    shape.push_back(window.axes[i].outputs);
    place_axis = shape.back() > 1 || i == 0 ? i + 1 : place_axis;
  }
  std::function<Terms(const View&)> terms_for;
  if (weights.narrow == nullptr) {
    terms_for = [&](const View& input) {
      return terms_of(windows_by_group(call, window, input), weights.panels[0],
                      window.axes.size() + 1);
    };
  }
  const Arrangement arranged =
      arrange(call, fitted, shape, weights.is_constant_with(bias), place_axis, terms_for);
  multiply_into(call.builder, arranged.by_group, windows_by_group(call, window, arranged.input),
                weights, bias);
  return arranged.y;
}

}  // namespace lanemath::graph
