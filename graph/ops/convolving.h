// What the convolutions share. Each is a product of a view of overlapping windows, so nothing is
// unfolded.
#pragma once

#include <functional>

#include "graph/ops/window.h"
#include "graph/plan/weights.h"

namespace lanemath::graph {

inline constexpr std::string_view kConvAttributes =
    "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER dilations group kernel_shape pads strides";

// Splits an axis of channels into the node's groups.
View in_groups(Call& call, const View& view, std::size_t axis);

// From [outputs][channel][taps...] to [group][output][taps...][channel].
View filters_by_group(Call& call, const View& w);

// As [batch][outputs...][group][taps...][channel].
View windows_by_group(Call& call, const Window& window, const View& input);

// Checks the node's weights, which are that input, against its first input and its groups.
Window convolution_window(Call& call, std::size_t input);

// A convolution's input in the layout that suits it, and its result, still to be computed.
struct Arrangement {
  View input;
  View y;         // [batch][channel][places...]
  View by_group;  // the same as [batch][places...][group][output]
};

// Chooses whether vectors hold channels, or neighbours along the kept axis `place_axis` of the
// terms.
Arrangement arrange(Call& call, const Tensor& x, const Dims& shape, bool are_others_constant,
                    std::size_t place_axis,
                    const std::function<Terms(const View& input)>& terms_for);

// `bias` is [group][output].
View convolve(Call& call, const Tensor& x, Window window, Weights weights,
              const std::optional<View>& bias);

}  // namespace lanemath::graph
