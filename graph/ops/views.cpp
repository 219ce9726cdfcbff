// Views and copies. Nearly all of them only say where the elements are.
#include <algorithm>
#include <array>

#include "graph/ops/call.h"
#include "graph/plan/indexing.h"

namespace lanemath::graph {
namespace {

void give_reshaped(Call& call, const Dims& shape) {
  call.give(reshape(call.builder, call.tensor(0), shape));
}

void identity(Call& call) { call.give(call.value(0)); }

void dropout(Call& call) {
  if (call.has(2) && call.integer(2) != 0 &&
      (!call.has(1) || call.numbers(1) != std::vector{0.0})) {
    fail(Failure::unsupported, "training is not supported");
  }
  call.give(call.tensor(0));
  constexpr int64_t kHasBoolMask = 10;
  call.give(call.node.opset >= kHasBoolMask ? Type::boolean : call.type(0),
            call.builder.scalar(Type::float32, 1).broadcast(call.shape(0)), 1);
}

void reshape_node(Call& call) {
  const Dims asked = call.integers(1);
  Dims shape = asked;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0 && call.integer("allowzero", 0) == 0) {
      require(axis < call.shape(0).size(), "the shape ", ShapeText{asked},
              " keeps an axis that its input lacks");
      shape[axis] = call.shape(0)[axis];
    }
  }
  if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
    *free = 1;
    const int64_t rest = count_of(shape);
    require(rest > 0 && count_of(call.shape(0)) % rest == 0, "the shape ", ShapeText{call.shape(0)},
            " cannot become ", ShapeText{asked});
    *free = count_of(call.shape(0)) / rest;
  }
  give_reshaped(call, shape);
}

void flatten(Call& call) {
  const Dims& shape = call.shape(0);
  const int64_t asked = call.integer("axis", 1);
  const std::size_t axis = asked == std::ssize(shape) ? shape.size() : axis_in(asked, shape.size());
  give_reshaped(call,
                {count_of(part_of(shape, 0, axis)), count_of(part_of(shape, axis, shape.size()))});
}

void squeeze(Call& call) {
  const Dims& old = call.shape(0);
  const Dims axes = axes_in(call.list("axes", 1).value_or(Dims{}), old.size());
  Dims shape;
  for (int64_t axis = 0; axis < std::ssize(old); ++axis) {
    const bool goes = axes.empty() ? old[axis] == 1 : std::ranges::count(axes, axis) > 0;
    require(!goes || old[axis] == 1, "the axis ", axis, " of ", ShapeText{old},
            " is not of size 1");
    if (!goes) {
      shape.push_back(old[axis]);
    }
  }
  give_reshaped(call, shape);
}

void unsqueeze(Call& call) {
  const std::optional<Dims> asked = call.list("axes", 1);
  require(asked && asked->size() <= kMaxRank, "its axes are missing, or too many");
  Dims shape = call.shape(0);
  Dims axes = axes_in(*asked, shape.size() + asked->size());
  std::ranges::sort(axes);
  for (const int64_t axis : axes) {
    shape.insert(shape.begin() + axis, 1);
  }
  give_reshaped(call, shape);
}

void transpose(Call& call) {
  const std::size_t rank = call.tensor(0).rank();
  Dims reversed = in_order(rank);
  std::ranges::reverse(reversed);
  const Dims order = axes_in(call.integers("perm", reversed), rank);
  require(order.size() == rank, "its perm has ", order.size(), " axes; expected ", rank);
  call.give(call.tensor(0).transposed(order));
}

void slice(Call& call) {
  Tensor x = call.tensor(0);
  const Dims starts = call.list("starts", 1).value_or(Dims{});
  const Dims ends = call.list("ends", 2).value_or(Dims{});
  const Dims axes = axes_in(call.list("axes", 3).value_or(in_order(starts.size())), x.rank());
  const Dims steps = call.has(4) ? call.integers(4) : Dims(starts.size(), 1);
  require(
      ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
      "its starts, ends, axes and steps differ in length");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int64_t extent = x.shape[axes[i]];
    const int64_t step = std::clamp(steps[i], -kMaxElements, kMaxElements);
    require(step != 0, "a step is 0");
    const int64_t last = step > 0 ? extent : extent - 1;
    const auto bound = [&](int64_t index, int64_t least) {
      return std::min(std::max(index < 0 ? index + extent : index, least), last);
    };
    const int64_t first = bound(starts[i], 0);
    // As in ONNX Runtime, the largest integers mean the end in either direction.
    const bool is_open = ends[i] == INT32_MAX || ends[i] == INT64_MAX;
    const int64_t distance =
        step > 0 ? bound(ends[i], 0) - first : first - (is_open ? -1 : bound(ends[i], -1));
    x = x.sliced(axes[i], first, distance <= 0 ? 0 : (distance - 1) / std::abs(step) + 1, step);
  }
  call.give(std::move(x));
}

void split(Call& call) {
  const Tensor& x = call.tensor(0);
  const std::size_t axis = axis_in(call.integer("axis", 0), x.rank());
  const int64_t extent = x.shape[axis];
  const int64_t parts = std::ssize(call.node.outputs);
  Dims sizes = call.list("split", 1).value_or(Dims{});
  if (sizes.empty()) {
    require(call.integer("num_outputs", extent % parts == 0 ? parts : 0) == parts, "a size of ",
            extent, " does not split into its ", parts, " outputs");
    sizes = Dims(parts, (extent + parts - 1) / parts);
    sizes.back() = extent - sizes[0] * (parts - 1);
  }
  int64_t first = 0;
  for (std::size_t i = 0; i < sizes.size(); first += sizes[i++]) {
    require(sizes[i] >= 0 && sizes[i] <= extent - first, "its parts do not add up to ", extent);
    call.give(x.sliced(axis, first, sizes[i]), i);
  }
  require(first == extent && std::ssize(sizes) == parts, "its ", sizes.size(),
          " parts do not add up to ", extent, " in ", parts, " outputs");
}

void expand(Call& call) {
  const Dims asked = call.integers(1);
  require(asked.size() <= kMaxRank, "its shape has more axes than the limit of ", kMaxRank);
  const Dims shape = broadcast_shape(call.shape(0), asked);
  Tensor x = call.tensor(0);
  x = reshape(call.builder, x, joined(Dims(shape.size() - x.rank(), 1), x.shape));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (x.shape[axis] != shape[axis]) {
      x = x.sliced(axis, 0, shape[axis], 0);
    }
  }
  call.give(std::move(x));
}

void tile(Call& call) {
  const Dims repeats = call.integers(1);
  Dims shape = call.shape(0);
  require(repeats.size() == shape.size(), "it has ", repeats.size(), " repeats for ", shape.size(),
          " axes");
  View tiles = call.held(0);
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    shape[axis] = count_of({shape[axis], repeats[axis]});
    tiles = tiles.with_axis(axis, repeats[axis]);
  }
  call.give(reshape(call.builder, Tensor(call.type(0), tiles), shape));
}

void concat(Call& call) {
  const std::size_t axis = axis_in(call.integer("axis"), call.tensor(0).rank());
  std::vector<Tensor> parts;
  for (std::size_t i = 0; i < call.input_count(); ++i) {
    parts.push_back(call.tensor(i));
    require(parts[i].rank() == parts[0].rank(), "its inputs differ in rank");
  }
  // As in ONNX Runtime, the other axes of an empty part need not match.
  const auto is_empty = [axis](const Tensor& part) { return part.shape[axis] == 0; };
  if (!std::ranges::all_of(parts, is_empty)) {
    std::erase_if(parts, is_empty);
  }
  call.give(concatenated(parts, axis));
}

// The element that stands at a place outside 0..extent.
int64_t source_of(int64_t place, int64_t extent, std::string_view mode) {
  if (mode == "edge" || extent == 1) {
    return std::clamp<int64_t>(place, 0, extent - 1);
  }
  const int64_t period = mode == "wrap" ? extent : 2 * extent - 2;
  const int64_t phase = (place % period + period) % period;
  return phase < extent ? phase : period - phase;
}

Tensor padded_from_itself(Builder& builder, const Tensor& x, std::size_t axis, int64_t before,
                          int64_t after, std::string_view mode) {
  const int64_t extent = x.shape[axis];
  require(extent > 0, "it cannot pad an empty axis from itself");
  const auto border = [&](int64_t first, int64_t count) {
    const View places = counting(builder, count, first);
    for (int64_t& place : std::span(places.data<int64_t>(), static_cast<std::size_t>(count))) {
      place = source_of(place, extent, mode);
    }
    return gather(builder, x, axis, places);
  };
  return concatenated(std::array{border(-before, before), x, border(extent, after)}, axis);
}

void pad_node(Call& call) {
  Builder& builder = call.builder;
  const std::size_t rank = call.tensor(0).rank();
  const Dims pads = call.list("pads", 1).value_or(Dims{});
  const Dims axes = call.has(3) ? axes_in(call.integers(3), rank) : in_order(rank);
  require(pads.size() == 2 * axes.size(), "it has ", pads.size(), " pads for ", axes.size(),
          " axes");
  const View filler = call.has(2) && count_of(call.shape(2)) > 0
                          ? reshape(builder, call.held(2), {})
                          : builder.scalar(Type::float32, call.number("value", 0));
  const std::string_view mode = call.text("mode", "constant");
  Tensor x = call.tensor(0);
  for (std::size_t i = axes.size(); i-- > 0;) {
    Dims before(rank);
    Dims after(rank);
    const int64_t low = std::clamp(pads[i], -kMaxElements - 1, kMaxElements + 1);
    const int64_t high = std::clamp(pads[i + axes.size()], -kMaxElements - 1, kMaxElements + 1);
    before[axes[i]] = mode == "constant" ? low : std::min<int64_t>(low, 0);
    after[axes[i]] = mode == "constant" ? high : std::min<int64_t>(high, 0);
    x = pad(x, before, after, filler);
    if (mode != "constant" && (low > 0 || high > 0)) {
      // Each axis would multiply the pieces.
      x = x.pieces.size() > 1 ? Tensor(x.type, view_of(builder, x)) : x;
      x = padded_from_itself(builder, x, axes[i], low - before[axes[i]], high - after[axes[i]],
                             mode);
    }
  }
  call.give(std::move(x));
}

int64_t block_size(Call& call) {
  call.require_rank(0, 4, 4);
  const int64_t block = call.integer("blocksize");
  require(block > 0 && count_of({block, block}) > 0, "its blocksize is ", block);
  return block;
}

void depth_to_space(Call& call) {
  const int64_t b = block_size(call);
  const Dims& s = call.shape(0);
  const int64_t channels = s[1] / (b * b);
  const bool is_depth_first = call.text("mode", "DCR") == "DCR";
  const Tensor blocks = reshape(call.builder, call.tensor(0),
                                is_depth_first ? Dims{s[0], b, b, channels, s[2], s[3]}
                                               : Dims{s[0], channels, b, b, s[2], s[3]});
  const Dims order = is_depth_first ? Dims{0, 3, 4, 1, 5, 2} : Dims{0, 1, 4, 2, 5, 3};
  call.give(reshape(call.builder, blocks.transposed(order), {s[0], channels, s[2] * b, s[3] * b}));
}

void space_to_depth(Call& call) {
  const int64_t b = block_size(call);
  const Dims& s = call.shape(0);
  const Tensor blocks =
      reshape(call.builder, call.tensor(0), {s[0], s[1], s[2] / b, b, s[3] / b, b});
  call.give(reshape(call.builder, blocks.transposed({0, 3, 5, 1, 2, 4}),
                    {s[0], s[1] * b * b, s[2] / b, s[3] / b}));
}

void trilu(Call& call) {
  Builder& builder = call.builder;
  call.require_rank(0, 2);
  const View x = call.view(0);
  const View rows = counting(builder, x.shape[x.rank() - 2]).with_axis(1);
  const View diagonals = call.map(Map::subtract, {counting(builder, x.shape.back()), rows});
  const View k =
      call.has(1) ? reshape(builder, call.indices(1), {}) : builder.scalar(Type::int64, 0);
  const View kept = call.integer("upper", 1) != 0 ? call.map(Map::less_or_equal, {k, diagonals})
                                                  : call.map(Map::less_or_equal, {diagonals, k});
  call.give(call.map(Map::select, {builder.as(kept, x.type()), x, 0.0}));
}

constexpr Operator kViewRows[] = {
    {"Identity", identity},
    {"Dropout", dropout, 3, "ratio seed", 2},
    {"Reshape", reshape_node, 2, "allowzero"},
    {"Flatten", flatten, 1, "axis"},
    {"Squeeze", squeeze, 2, "axes"},
    {"Unsqueeze", unsqueeze, 2, "axes"},
    {"Transpose", transpose, 1, "perm"},
    {"Slice", slice, 5, "starts ends axes"},
    {"Split", split, 2, "axis split num_outputs", kAnyNumber},
    {"Expand", expand, 2},
    {"Tile", tile, 2},
    {"Concat", concat, kAnyNumber, "axis"},
    {"Pad", pad_node, 4, "pads value mode=constant|reflect|edge|wrap"},
    {"DepthToSpace", depth_to_space, 1, "blocksize mode=DCR|CRD"},
    {"SpaceToDepth", space_to_depth, 1, "blocksize"},
    {"Trilu", trilu, 2, "upper"},
};

}  // namespace

Operators view_operators() { return kViewRows; }

}  // namespace lanemath::graph
