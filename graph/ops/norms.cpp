// Norms. Each is a few reductions and maps, which run as one pass if the tensor is large.
#include "graph/ops/call.h"
#include "graph/plan/reductions.h"

namespace lanemath::graph {
namespace {

Dims axes_from(std::size_t first, std::size_t rank) { return part_of(in_order(rank), first, rank); }

View inverse_deviation(Call& call, const View& variance) {
  const View padded = call.map(Map::add, {variance, call.number("epsilon", 1e-5F)});
  return call.map(Map::divide, {1.0, call.map(Map::sqrt, {padded})});
}

struct Normalized {
  View x;
  View mean;
  View factor;
};

Normalized normalized(Call& call, const View& x, const Dims& axes) {
  const View mean = mean_of(call.builder, Reduce::sum, x, axes);
  const View centred = call.map(Map::subtract, {x, mean});
  const View factor = inverse_deviation(call, mean_of(call.builder, Reduce::dot, centred, axes));
  return {call.map(Map::multiply, {centred, factor}), mean, factor};
}

// An input with that shape for the axes from 1 on, broadcast over the rest of so many.
View by_channel(Call& call, std::size_t input, const Dims& shape, std::size_t rank) {
  return reshape(call.builder, call.floats(input), joined(shape, Dims(rank - 1 - shape.size(), 1)));
}

void batch_norm(Call& call) {
  if (call.node.outputs.size() > 1) {
    fail(Failure::unsupported, "training is not supported");
  }
  call.require_rank(0, 1);
  const bool has_channels = call.tensor(0).rank() > 1;
  const View x = has_channels ? call.floats(0) : call.floats(0).with_axis(1);
  const Dims shape = part_of(x.shape, 1, call.integer("spatial", 1) != 0 ? 2 : x.rank());
  const auto parameter = [&](std::size_t input) {
    return by_channel(call, input, shape, x.rank());
  };
  const View scale = call.map(Map::multiply, {parameter(1), inverse_deviation(call, parameter(4))});
  const View shift =
      call.map(Map::subtract, {parameter(2), call.map(Map::multiply, {parameter(3), scale})});
  const View y = call.map(Map::multiply_add, {x, scale, shift});
  call.give(has_channels ? y : y.at(1, 0));
}

void normalize_groups(Call& call, int64_t groups, bool has_scale_for_each_channel) {
  const Dims& shape = call.shape(0);
  require(groups > 0 && shape[1] % groups == 0, shape[1], " channels do not make ", groups,
          " groups");
  const Dims channels{groups, shape[1] / groups};
  const View x = reshape(call.builder, call.floats(0),
                         joined(joined({shape[0]}, channels), part_of(shape, 2, shape.size())));
  const auto parameter = [&](std::size_t input) {
    return by_channel(call, input, has_scale_for_each_channel ? channels : Dims{groups}, x.rank());
  };
  const View y = normalized(call, x, axes_from(2, x.rank())).x;
  call.give(
      reshape(call.builder, call.map(Map::multiply_add, {y, parameter(1), parameter(2)}), shape));
}

void instance_norm(Call& call) {
  call.require_rank(0, 2);
  normalize_groups(call, call.shape(0)[1], true);
}

void group_norm(Call& call) {
  call.require_rank(0, 2);
  // Before this opset it had a scale for each group.
  constexpr int64_t kScalesChannels = 21;
  const int64_t groups = call.integer("num_groups");
  normalize_groups(call, groups,
                   call.node.opset >= kScalesChannels || count_of(call.shape(1)) != groups);
}

Dims last_axes(Call& call) {
  const std::size_t rank = call.tensor(0).rank();
  return axes_from(axis_in(call.integer("axis", -1), rank), rank);
}

void layer_norm(Call& call) {
  const auto [y, mean, factor] = normalized(call, call.floats(0), last_axes(call));
  const View scale = call.floats(1).broadcast(y.shape);
  call.give(call.has(2) ? call.map(Map::multiply_add, {y, scale, call.floats(2).broadcast(y.shape)})
                        : call.map(Map::multiply, {y, scale}));
  call.give(Type::float32, mean, 1);
  call.give(Type::float32, factor, 2);
}

void rms_norm(Call& call) {
  const View x = call.floats(0);
  const View factor =
      inverse_deviation(call, mean_of(call.builder, Reduce::dot, x, last_axes(call)));
  call.give(call.type(1), call.map(Map::multiply, {call.map(Map::multiply, {x, factor}),
                                                   call.floats(1).broadcast(x.shape)}));
}

void lp_norm(Call& call) {
  const View x = call.floats(0);
  const Dims axes = axes_in({call.integer("axis", -1)}, x.rank());
  const View norm = call.integer("p", 2) == 1
                        ? reduce(call.builder, Reduce::sum, call.map(Map::abs, {x}), axes)
                        : call.map(Map::sqrt, {reduce(call.builder, Reduce::dot, x, axes)});
  call.give(call.map(Map::divide, {x, call.map(Map::select, {norm, norm, 1.0})}));
}

constexpr Operator kNormRows[] = {
    {"BatchNormalization", batch_norm, 5, "epsilon momentum spatial training_mode=0"},
    {"InstanceNormalization", instance_norm, 3, "epsilon"},
    {"LayerNormalization", layer_norm, 3, "axis epsilon stash_type=1", 3},
    {"GroupNormalization", group_norm, 3, "epsilon num_groups stash_type=1"},
    {"RMSNormalization", rms_norm, 2, "axis epsilon stash_type=1"},
    {"LpNormalization", lp_norm, 1, "axis p=1|2"},
};

}  // namespace

Operators norm_operators() { return kNormRows; }

}  // namespace lanemath::graph
