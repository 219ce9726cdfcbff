// Resizing, one axis at a time. Places are worked out in float, as ONNX Runtime does, since the
// nearest element can depend on the rounding.
#include <algorithm>
#include <cmath>

#include "graph/ops/numbers.h"
#include "graph/plan/indexing.h"

namespace lanemath::graph {
namespace {

// Before it there were no attributes for coordinates, and the scales were the second input.
constexpr int64_t kHasCoordinateModes = 11;

struct Stretch {
  std::size_t axis;
  int64_t from;
  int64_t to;
  float scale;
};

float place_in_source(float place, Stretch stretch, std::string_view mode) {
  const auto from = static_cast<float>(stretch.from);
  const auto to = static_cast<float>(stretch.to);
  if (mode == "asymmetric" || mode == "tf_half_pixel_for_nn") {
    return (mode == "asymmetric" ? place : place + 0.5F) / stretch.scale;
  }
  if (to == 1 && (mode == "align_corners" || mode == "pytorch_half_pixel")) {
    return 0;
  }
  if (mode == "align_corners") {
    return place * (from - 1) / (to - 1);
  }
  const float shift =
      mode == "half_pixel_symmetric" ? from / 2 * (1 - to / (stretch.scale * from)) : 0;
  return shift + (place + 0.5F) / stretch.scale - 0.5F;
}

float nearest_to(float source, std::string_view rule) {
  if (rule == "floor" || rule == "ceil") {
    return rule == "floor" ? std::floor(source) : std::ceil(source);
  }
  const bool is_tie = source - std::floor(source) == 0.5F;
  return is_tie && rule == "round_prefer_floor" ? std::floor(source) : std::round(source);
}

Tensor stretched(Call& call, const Tensor& x, Stretch stretch) {
  Builder& builder = call.builder;
  const bool is_old = call.node.opset < kHasCoordinateModes || call.node.type == "Upsample";
  const std::string_view mode =
      is_old ? "asymmetric" : call.text("coordinate_transformation_mode", "half_pixel");
  const std::string_view old_rule = stretch.scale < 1 ? "ceil" : "floor";
  const std::string_view rule = is_old ? old_rule : call.text("nearest_mode", "round_prefer_floor");
  const bool is_nearest = call.text("mode", "nearest") == "nearest";

  const View lower = builder.allocate(Type::int64, {stretch.to}, true);
  View share = builder.allocate(Type::float32, {stretch.to}, true);
  for (int64_t i = 0; i < stretch.to; ++i) {
    float source = place_in_source(static_cast<float>(i), stretch, mode);
    source = std::clamp(is_nearest ? nearest_to(source, rule) : source, 0.0F,
                        static_cast<float>(stretch.from - 1));
    lower.data<int64_t>()[i] = std::min(static_cast<int64_t>(source), stretch.from - 1);
    share.data<float>()[i] = source - std::floor(source);
  }
  const Tensor whole(x.type, view_of(builder, x));
  if (is_nearest) {
    return gather(builder, whole, stretch.axis, lower);
  }
  const View upper =
      call.map(Map::min, {call.map(Map::add, {lower, 1.0}), static_cast<double>(stretch.from - 1)});
  while (share.rank() < x.rank() - stretch.axis) {
    share = share.with_axis(1);
  }
  const auto at = [&](const View& places) {
    return builder.as(view_of(builder, gather(builder, whole, stretch.axis, places)),
                      Type::float32);
  };
  const View below = call.map(Map::multiply, {at(lower), call.map(Map::subtract, {1.0, share})});
  return {Type::float32, call.map(Map::multiply_add, {at(upper), share, below})};
}

std::vector<Stretch> stretches_to_sizes(Call& call, const Dims& axes) {
  const Dims sizes = call.integers(3);
  require(sizes.size() == axes.size(), "it has ", sizes.size(), " sizes for ", axes.size(),
          " axes");
  std::vector<Stretch> stretches;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int64_t from = call.shape(0)[axes[i]];
    const float scale =
        from == 0 ? 1 : static_cast<float>(count_of({sizes[i]})) / static_cast<float>(from);
    stretches.push_back({static_cast<std::size_t>(axes[i]), from, sizes[i], scale});
  }
  const std::string_view policy = call.text("keep_aspect_ratio_policy", "stretch");
  if (policy != "stretch" && !stretches.empty()) {
    const auto [least, most] = std::ranges::minmax(stretches, {}, &Stretch::scale);
    for (Stretch& stretch : stretches) {
      stretch.scale = (policy == "not_larger" ? least : most).scale;
      stretch.to =
          static_cast<int64_t>(std::round(stretch.scale * static_cast<float>(stretch.from)));
    }
  }
  return stretches;
}

std::vector<Stretch> stretches_by_scales(Call& call, const Dims& axes) {
  const Attribute* attribute = call.find("scales");
  const std::vector<double> scales =
      attribute != nullptr ? std::vector<double>(attribute->floats.begin(), attribute->floats.end())
                           : call.numbers(call.input_count() > 2 ? 2 : 1);
  require(scales.size() == axes.size(), "it has ", scales.size(), " scales for ", axes.size(),
          " axes");
  std::vector<Stretch> stretches;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    require(scales[i] > 0 && scales[i] <= kMaxElements, "a scale is ", scales[i]);
    const int64_t from = call.shape(0)[axes[i]];
    const auto scale = static_cast<float>(scales[i]);
    stretches.push_back({static_cast<std::size_t>(axes[i]), from,
                         static_cast<int64_t>(scale * static_cast<float>(from)), scale});
  }
  return stretches;
}

void resize(Call& call) {
  Tensor x = call.tensor(0);
  const Dims axes = axes_in(call.integers("axes", in_order(x.rank())), x.rank());
  const bool has_sizes = call.has(3) && count_of(call.shape(3)) > 0;
  const std::vector<Stretch> stretches =
      has_sizes ? stretches_to_sizes(call, axes) : stretches_by_scales(call, axes);
  // As in ONNX Runtime and PyTorch, scales that change no size change nothing.
  if (std::ranges::all_of(stretches, [](Stretch stretch) { return stretch.to == stretch.from; })) {
    call.give(std::move(x));
    return;
  }
  // From the last, whose short rows are the slowest to move, while the tensor is still small.
  for (auto stretch = stretches.rbegin(); stretch != stretches.rend(); ++stretch) {
    require(stretch->from > 0 || stretch->to == 0, "it cannot stretch an empty axis");
    if (stretch->scale != 1) {
      x = stretched(call, x, *stretch);
    }
  }
  if (x.type != call.type(0)) {  // it was interpolated, in floats
    x = wrapped(call.builder, call.type(0), view_of(call.builder, x));
  }
  call.give(std::move(x));
}

constexpr Operator kResizingRows[] = {
    {"Resize", resize, 4,
     "mode=nearest|linear antialias=0 axes cubic_coeff_a exclude_outside extrapolation_value "
     "coordinate_transformation_mode=half_pixel|half_pixel_symmetric|pytorch_half_pixel|"
     "align_corners|asymmetric|tf_half_pixel_for_nn "
     "keep_aspect_ratio_policy=stretch|not_larger|not_smaller "
     "nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil"},
    {"Upsample", resize, 2, "mode=nearest|linear scales"},
};

}  // namespace

Operators resizing_operators() { return kResizingRows; }

}  // namespace lanemath::graph
