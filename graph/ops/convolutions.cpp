// Convolutions.
#include <algorithm>
#include <numeric>

#include "graph/ops/convolving.h"
#include "graph/plan/costs.h"

namespace lanemath::graph {
namespace {

std::optional<View> bias_of(Call& call, const Weights& weights) {
  if (!call.has(2)) {
    return std::nullopt;
  }
  call.require_shape(2, {weights.groups * weights.outputs});
  return in_groups(call, call.floats(2), 0);
}

std::shared_ptr<const Weights> filter_weights(Call& call) {
  return call.packed({1}, {call.integer("group", 1)}, [&] {
    call.require_rank(1, 3);
    return pack_weights(call.builder, filters_by_group(call, call.floats(1)), call.narrowing());
  });
}

void conv(Call& call) {
  call.require_floats(0);
  const Window window = convolution_window(call, 1);
  const auto weights = filter_weights(call);
  call.give(convolve(call, call.tensor(0), window, *weights, bias_of(call, *weights)));
}

std::shared_ptr<const Weights> transposed_filter_weights(Call& call) {
  return call.packed({1}, {call.integer("group", 1)}, [&] {
    call.require_rank(1, 3);
    const View w = in_groups(call, call.floats(1), 0);
    return pack_weights(call.builder, w.transposed(channels_last(w.rank())));
  });
}

constexpr int64_t kMostPhases = 4096;  // each is a step

// Along one axis of a transposed convolution, the place stride * j + phase of the uncut result sums
//   input[j - lag - u * lag_step] * weight[first_tap + u * tap_step]
// over its taps u. Neighbouring phases may differ only in their first tap, and go together.
struct Phases {
  int64_t first;
  int64_t count;
  int64_t taps;
  int64_t first_tap;
  int64_t lag;
};

struct Upsampling {
  int64_t stride;
  int64_t tap_step;
  int64_t lag_step;
  int64_t first_place;  // that the node keeps, counted from the first j that it needs
  int64_t places;
  int64_t first_j;
  int64_t js;
  int64_t most_lag;
  std::vector<Phases> phases{};
};

// The first of the places of the uncut result that the node keeps, and their number.
std::pair<int64_t, int64_t> kept_places(Call& call, const Window::Axis& axis, std::size_t index) {
  const std::size_t rank = call.tensor(0).rank() - 2;
  const int64_t extent = call.shape(0)[index + 2];
  const Dims extra = call.integers("output_padding", Dims(rank));
  const Dims asked = call.integers("output_shape");
  require(extra.size() == rank && extra[index] >= 0 && extra[index] <= kMaxElements &&
              (asked.empty() || asked.size() == rank || asked.size() == rank + 2),
          "its output_padding or its output_shape does not fit");
  const int64_t uncut = axis.stride * (extent - 1) + axis.span() + extra[index];
  const std::string_view padding = call.text("auto_pad", "");
  int64_t first = axis.before;
  int64_t count = uncut - axis.before - axis.after;
  if (!asked.empty() || padding.starts_with("SAME")) {
    count =
        asked.empty() ? std::min(extent * axis.stride, uncut) : asked[asked.size() - rank + index];
    const int64_t total = std::max<int64_t>(uncut - count_of({count}), 0);
    first = padding == "SAME_UPPER" ? total / 2 : total - total / 2;
  }
  require(count_of({count}) > 0, "its result is empty");
  return {first, count};
}

Upsampling upsampling_of(const Window::Axis& axis, int64_t first, int64_t count) {
  const int64_t s = axis.stride;
  const int64_t common = std::gcd(s, axis.dilation);
  Upsampling up{.stride = s,
                .tap_step = s / common,
                .lag_step = axis.dilation / common,
                .first_place = first % s,
                .places = count,
                .first_j = first / s,
                .js = (first % s + count - 1) / s + 1,
                .most_lag = (axis.span() - 1) / s};
  const auto add = [&](int64_t phase, int64_t phases, int64_t tap) {
    const int64_t taps = tap < axis.taps ? (axis.taps - 1 - tap) / up.tap_step + 1 : 0;
    if (phases > 0) {
      up.phases.push_back({phase, phases, taps, tap, taps == 0 ? 0 : tap * axis.dilation / s});
    }
  };
  if (axis.dilation == 1) {
    add(0, axis.taps % s, 0);
    add(axis.taps % s, s - axis.taps % s, axis.taps % s);
    return up;
  }
  require(s <= kMostPhases, "with a dilation, its stride may be at most ", kMostPhases);
  Dims first_taps(s, axis.taps);
  for (int64_t tap = 0; tap < std::min(up.tap_step, axis.taps); ++tap) {
    first_taps[tap * axis.dilation % s] = tap;
  }
  for (int64_t phase = 0; phase < s; ++phase) {
    add(phase, 1, first_taps[phase]);
  }
  return up;
}

// One choice of phases along each axis. The kept axes are [batch][j...][phase...][group].
struct Part {
  std::vector<const Phases*> phases;
  const std::vector<Upsampling>& axes;

  Part(const std::vector<Upsampling>& all, std::size_t number) : axes(all) {
    for (const Upsampling& up : axes) {
      phases.push_back(&up.phases[number % up.phases.size()]);
      number /= up.phases.size();
    }
  }

  [[nodiscard]] View of_input(Call& call, View x) const {
    Window window;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      x = x.sliced(i + 2, axes[i].most_lag - phases[i]->lag, 1);
      window.axes.push_back({phases[i]->taps, 1, -axes[i].lag_step, 0, 0, axes[i].js});
    }
    x = windows_by_group(call, window, x);
    for (std::size_t i = 0; i < axes.size(); ++i) {
      x = x.with_axis(axes.size() + 1);
    }
    return x;
  }

  [[nodiscard]] Weights of_weights(Weights weights) const {
    for (View& w : weights.panels) {
      for (std::size_t i = axes.size(); i-- > 0;) {
        const std::size_t axis = w.rank() - 1 - axes.size() + i;
        w = w.sliced(axis, phases[i]->first_tap, phases[i]->taps, axes[i].tap_step)
                .with_axis(0, phases[i]->count, w.strides[axis]);
      }
    }
    return weights;
  }

  [[nodiscard]] View of_result(View y) const {
    for (std::size_t i = axes.size(); i-- > 0;) {
      y = y.sliced(i + 1, phases[i]->first, axes[i].js, axes[i].stride)
              .with_axis(axes.size() + 1, phases[i]->count, y.strides[i + 1]);
    }
    return y;
  }
};

// With channels first, a stride's few phases are all that lies side by side in the result. It can
// be quicker to fill vectors with places, and to interleave the phases afterwards.
void multiply_phases(Builder& builder, const View& y, const View& x, const Weights& weights,
                     const std::optional<View>& bias, std::size_t rank) {
  const Dims order = y.order();
  const auto inner = static_cast<std::size_t>(order.back());
  if (inner > rank && inner <= 2 * rank) {
    const std::size_t places = inner - rank;
    const Terms terms = terms_of(x, weights.panels[0], rank + 1);
    const double interleaving =
        static_cast<double>(count_of(terms.result_shape())) * kInterleavingCycles;
    if (y.shape[places] > 1 &&
        cycles_for(terms, places) + interleaving < cycles_for(terms, inner)) {
      const View apart = builder.allocate(
          Type::float32, y.shape, with_last(order, static_cast<int64_t>(places)), y.is_constant());
      multiply_into(builder, apart, x, weights, bias);
      builder.copy(apart, y);
      return;
    }
  }
  multiply_into(builder, y, x, weights, bias);
}

void conv_transpose(Call& call) {
  call.require_floats(0);
  call.require_rank(1, 3);
  const Dims& w_shape = call.shape(1);
  const Window window = Window::from_attributes(call, part_of(w_shape, 2, w_shape.size()));
  require(call.shape(0)[1] == w_shape[0], "its input ", ShapeText{call.shape(0)},
          " does not fit its weights ", ShapeText{w_shape});
  const Weights weights = *transposed_filter_weights(call);
  const std::optional<View> bias = bias_of(call, weights);

  std::vector<Upsampling> axes;
  Tensor x = call.tensor(0);
  Dims shape{x.shape[0], weights.groups * weights.outputs};
  int64_t parts = 1;
  std::size_t place_axis = 1;
  for (std::size_t i = 0; i < window.axes.size(); ++i) {
    const auto [first, count] = kept_places(call, window.axes[i], i);
    Upsampling& up = axes.emplace_back(upsampling_of(window.axes[i], first, count));
    Dims before(x.rank());
    Dims after(x.rank());
    before[i + 2] = up.most_lag - up.first_j;
    after[i + 2] = up.first_j + up.js - x.shape[i + 2];
    x = pad(x, before, after, call.builder.scalar(Type::float32, 0));
    if (up.js == 1 && up.stride == 1) {  // what lies between its taps is never read
      up.most_lag /= up.lag_step;
      x = x.sliced(i + 2, 0, up.most_lag + 1, std::exchange(up.lag_step, 1));
    }
    shape.push_back(up.js * up.stride);
    place_axis = up.js > 1 ? i + 1 : place_axis;
    parts *= std::ssize(up.phases);
    require(parts <= kMostPhases, "its strides have more phases than the limit of ", kMostPhases);
  }

  Arrangement arranged =
      arrange(call, x, shape, weights.is_constant_with(bias), place_axis, [&](const View& input) {
        const Part part(axes, 0);
        return terms_of(part.of_input(call, input), part.of_weights(weights).panels[0],
                        axes.size() + 1);
      });
  for (int64_t number = 0; number < parts; ++number) {
    const Part part(axes, static_cast<std::size_t>(number));
    multiply_phases(call.builder, part.of_result(arranged.by_group),
                    part.of_input(call, arranged.input), part.of_weights(weights), bias,
                    axes.size());
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    arranged.y = arranged.y.sliced(i + 2, axes[i].first_place, axes[i].places);
  }
  call.give(arranged.y);
}

template <auto pack>
void prepare_filter_weights(Call& call) {
  if (call.is_constant(1)) {
    pack(call);
  }
}

constexpr Operator kConvolutionRows[] = {
    {"Conv", conv, 3, kConvAttributes, 1, prepare_filter_weights<filter_weights>},
    {"ConvTranspose", conv_transpose, 3,
     "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER dilations group kernel_shape pads strides "
     "output_padding output_shape",
     1, prepare_filter_weights<transposed_filter_weights>},
};

}  // namespace

Operators convolution_operators() { return kConvolutionRows; }

}  // namespace lanemath::graph
