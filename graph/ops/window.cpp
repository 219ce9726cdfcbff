#include "graph/ops/window.h"

#include <algorithm>

namespace lanemath::graph {

Window Window::from_attributes(Call& call, const Dims& kernel) {
  const std::size_t rank = kernel.size();
  require(rank > 0 && count_of(kernel) > 0 && call.integers("kernel_shape", kernel) == kernel,
          "its kernel ", ShapeText{kernel}, " is empty, or is not its kernel_shape");
  call.require_rank(0, rank + 2, rank + 2);
  const auto list = [&](const char* name, std::size_t count, int64_t least) {
    Dims values = call.integers(name);
    values = values.empty() ? Dims(count, least) : values;
    const auto fits = [=](int64_t value) { return value >= least && value <= kMaxElements; };
    require(values.size() == count && std::ranges::all_of(values, fits), "its ", name, " are ",
            ShapeText{values}, "; expected ", count, " of at least ", least);
    return values;
  };
  const Dims strides = list("strides", rank, 1);
  const Dims dilations = list("dilations", rank, 1);
  const Dims pads =
      call.text("auto_pad", "") == "VALID" ? Dims(2 * rank) : list("pads", 2 * rank, 0);
  Window window;
  for (std::size_t i = 0; i < rank; ++i) {
    window.axes.push_back({kernel[i], strides[i], dilations[i], pads[i], pads[rank + i]});
    require(window.axes[i].span() <= kMaxElements, "its window is longer than the limit");
  }
  return window;
}

Window Window::sliding(Call& call, const Dims& kernel) {
  Window window = from_attributes(call, kernel);
  const std::string_view padding = call.text("auto_pad", "");
  const bool rounds_up = call.integer("ceil_mode", 0) != 0;
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    Axis& axis = window.axes[i];
    const int64_t extent = call.shape(0)[i + 2];
    if (padding.starts_with("SAME")) {
      const int64_t reach = (extent - 1) / axis.stride * axis.stride + axis.span();
      const int64_t total = std::max<int64_t>(reach - extent, 0);
      axis.before = padding == "SAME_LOWER" ? (total + 1) / 2 : total / 2;
      axis.after = total - axis.before;
    }
    const int64_t room =
        extent + axis.before + axis.after - axis.span() + (rounds_up ? axis.stride - 1 : 0);
    require(room >= 0, "its input ", ShapeText{call.shape(0)}, " is shorter than its window of ",
            axis.span());
    axis.outputs = room / axis.stride + 1;
    // No window starts in the padding at the end.
    if (rounds_up && (axis.outputs - 1) * axis.stride >= extent + axis.before) {
      --axis.outputs;
    }
  }
  return window;
}

Tensor Window::fit(const Tensor& x, const View& filler) {
  Dims before(x.rank());
  Dims after(x.rank());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    Axis& axis = axes[i];
    const int64_t extent = x.shape[i + 2];
    const int64_t travel = std::max<int64_t>(axis.outputs - 1, 0) * axis.stride;
    const int64_t last =
        std::clamp<int64_t>((axis.before + extent - 1) / axis.dilation, 0, axis.taps - 1);
    axis.first_tap =
        std::clamp<int64_t>((axis.before - travel + axis.dilation - 1) / axis.dilation, 0, last);
    axis.taps = last - axis.first_tap + 1;
    before[i + 2] = axis.before - axis.first_tap * axis.dilation;
    after[i + 2] = travel + axis.span() - before[i + 2] - extent;
  }
  Tensor fitted = pad(x, before, after, filler);
  // What lies between the taps of one output, or between the outputs of one tap, is never read.
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (Axis& axis = axes[i]; axis.outputs == 1) {
      fitted = fitted.sliced(i + 2, 0, axis.taps, std::exchange(axis.dilation, 1));
    } else if (axis.taps == 1) {
      fitted = fitted.sliced(i + 2, 0, axis.outputs, std::exchange(axis.stride, 1));
    }
  }
  return fitted;
}

View Window::over(const View& fitted) const {
  View view = fitted.transposed(channels_last(fitted.rank()));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    view = view.with_axis(view.rank(), axes[i].taps, axes[i].dilation * view.strides[i + 1])
               .sliced(i + 1, 0, axes[i].outputs, axes[i].stride);
  }
  return view;
}

std::vector<Layout> layouts_for(Builder& builder, const Tensor& x) {
  std::vector<Layout> layouts;
  if (x.pieces.size() == 1 && x.pieces[0].view.type() == Type::float32) {
    layouts.push_back({x.pieces[0].view, 0, {}});
  }
  for (const Dims& order : {channels_last(x.rank()), channels_first(x.rank())}) {
    layouts.push_back(
        {builder.allocate(Type::float32, x.shape, order, false), cycles_to_place(x, order), order});
  }
  return layouts;
}

View laid_out(Builder& builder, const Tensor& x, const Layout& layout) {
  if (layout.order.empty()) {
    return layout.view;
  }
  View view = builder.allocate(Type::float32, x.shape, layout.order, x.is_constant());
  place_into(builder, x, view);
  return view;
}

}  // namespace lanemath::graph
