// Indexing. All but Gather work out offsets in a row-major array, and take or put at those.
#include "graph/plan/indexing.h"

#include <algorithm>

#include "graph/ops/numbers.h"

namespace lanemath::graph {
namespace {

void gather_node(Call& call) {
  const std::size_t axis = axis_in(call.integer("axis", 0), call.tensor(0).rank());
  const Tensor data = call.is_constant(1) ? call.tensor(0) : Tensor(call.type(0), call.held(0));
  call.give(gather(call.builder, data, axis, call.indices(1)));
}

// Each position's own index along an axis of a tensor of that shape.
View places_along(Builder& builder, const Dims& shape, std::size_t axis) {
  View places = counting(builder, shape[axis]);
  while (places.rank() < shape.size() - axis) {
    places = places.with_axis(1);
  }
  return places;
}

// From an index along each of the first axes, in units of what the other axes hold.
View offsets_of(Call& call, const std::vector<View>& indices, const Dims& extents) {
  View offsets = call.builder.scalar(Type::int64, 0);
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const View scaled = call.map(Map::multiply, {offsets, static_cast<double>(extents[axis])});
    offsets = call.map(Map::add, {scaled, indices[axis]});
  }
  return offsets;
}

// Each index replaces its own position along the node's axis.
View element_offsets(Call& call) {
  const Dims& extents = call.shape(0);
  const std::size_t axis = axis_in(call.integer("axis", 0), extents.size());
  const View indices = call.indices(1);
  require(indices.rank() == extents.size(), "its data and its indices differ in rank");
  std::vector<View> places;
  for (std::size_t a = 0; a < extents.size(); ++a) {
    require(a == axis || indices.shape[a] <= extents[a], "its indices ", ShapeText{indices.shape},
            " are larger than its data ", ShapeText{extents});
    places.push_back(a == axis ? checked_indices(call.builder, indices, extents[a])
                               : places_along(call.builder, indices.shape, a));
  }
  return offsets_of(call, places, extents);
}

// From the first input, with so many of its axes as one.
void give_rows(Call& call, std::size_t axes, const View& offsets) {
  const Dims& shape = call.shape(0);
  const Dims rows = joined({count_of(part_of(shape, 0, axes))}, part_of(shape, axes, shape.size()));
  call.give(take(call.builder, reshape(call.builder, call.held(0), rows), 0, offsets));
}

void gather_elements(Call& call) { give_rows(call, call.tensor(0).rank(), element_offsets(call)); }

// The last axis of the indices holds tuples, which follow so many batch axes.
View tuple_offsets(Call& call, int64_t batch_axes) {
  call.require_rank(1, 1);
  const View tuples = call.indices(1);
  const Dims& extents = call.shape(0);
  const Dims shape = part_of(tuples.shape, 0, tuples.rank() - 1);
  require(batch_axes >= 0 && batch_axes <= std::ssize(shape) &&
              batch_axes + tuples.shape.back() <= std::ssize(extents) &&
              std::equal(shape.begin(), shape.begin() + batch_axes, extents.begin()),
          "its indices ", ShapeText{tuples.shape}, " do not fit its data ", ShapeText{extents});
  std::vector<View> places;
  places.reserve(extents.size());
  for (int64_t axis = 0; axis < batch_axes + tuples.shape.back(); ++axis) {
    places.push_back(axis < batch_axes
                         ? places_along(call.builder, shape, axis)
                         : checked_indices(call.builder, tuples.at(shape.size(), axis - batch_axes),
                                           extents[axis]));
  }
  return offsets_of(call, places, extents).broadcast(shape);
}

void gather_nd(Call& call) {
  const int64_t batch_axes = call.integer("batch_dims", 0);
  const View offsets = tuple_offsets(call, batch_axes);
  give_rows(call, batch_axes + call.shape(1).back(), offsets);
}

void scatter(Call& call, const View& offsets) {
  constexpr std::pair<std::string_view, Map> kReductions[] = {
      {"add", Map::add}, {"mul", Map::multiply}, {"max", Map::max}, {"min", Map::min}};
  std::optional<Map> combination;
  for (const auto& [name, function] : kReductions) {
    combination = name == call.text("reduction", "none") ? function : combination;
  }
  const View updates = operand(call, 2);
  const bool is_constant = call.is_constant(0) && offsets.is_constant() && updates.is_constant();
  const View result = call.builder.allocate(updates.type(), call.shape(0), is_constant);
  place_into(call.builder, call.tensor(0), result);
  put(call.builder, result, offsets, updates, combination);
  give_wrapped(call, result);
}

void scatter_elements(Call& call) {
  call.require_shape(2, call.shape(1));
  scatter(call, element_offsets(call));
}

// An assignment to a slice is exported as the tuples of a box, in order. That needs no copy.
std::optional<Tensor> patched_with_box(Call& call) {
  const View tuples = call.builder.row_major(call.indices(1), Type::int64);
  const auto width = static_cast<std::size_t>(tuples.shape.back());
  const int64_t* tuple = tuples.data<int64_t>();
  const int64_t* end = tuple + tuples.count();
  const Dims& extents = call.shape(0);
  Dims corner(extents.size());
  Dims box = extents;
  for (std::size_t axis = 0; axis < width; ++axis) {
    const int64_t last = (end - width)[axis];
    if (tuple[axis] < 0 || last < tuple[axis] || last >= extents[axis]) {
      return std::nullopt;
    }
    corner[axis] = tuple[axis];
    box[axis] = last - tuple[axis] + 1;
  }
  if (count_of(box) != count_of(call.shape(2))) {
    return std::nullopt;
  }
  for (Dims expected = corner; tuple != end; tuple += width) {
    if (!std::equal(tuple, tuple + width, expected.begin())) {
      return std::nullopt;
    }
    for (std::size_t axis = width; axis-- > 0;) {
      if (++expected[axis] < corner[axis] + box[axis]) {
        break;
      }
      expected[axis] = corner[axis];
    }
  }
  return call.tensor(0).patched(corner, reshape(call.builder, call.tensor(2), box));
}

void scatter_nd(Call& call) {
  call.require_rank(1, 1);
  const Dims& extents = call.shape(0);
  const Dims& tuples = call.shape(1);
  require(tuples.back() <= std::ssize(extents) && call.type(2) == call.type(0),
          "its indices or its updates do not fit its data");
  call.require_shape(2, joined(part_of(tuples, 0, tuples.size() - 1),
                               part_of(extents, tuples.back(), extents.size())));
  if (call.is_constant(1) && call.text("reduction", "none") == "none" && count_of(tuples) > 0 &&
      count_of(extents) > 0) {
    if (std::optional<Tensor> result = patched_with_box(call)) {
      call.give(std::move(*result));
      return;
    }
  }
  scatter(call, tuple_offsets(call, 0));
}

void one_hot(Call& call) {
  Builder& builder = call.builder;
  const int64_t depth = call.integer(1);
  const View indices = call.as(0, Type::int64);
  const std::size_t axis = axis_in(call.integer("axis", -1), indices.rank() + 1);
  const View from_end = call.map(Map::add, {indices, static_cast<double>(depth)});
  const View hot = call.map(Map::select, {call.map(Map::less, {indices, 0.0}), from_end, indices});
  const View places = places_along(builder, hot.with_axis(axis, depth).shape, axis);
  const View values = reshape(builder, call.view(2), {2});
  const View is_hot =
      builder.as(call.map(Map::equal, {hot.with_axis(axis), places}), values.type());
  call.give(call.type(2), call.map(Map::select, {is_hot, values.at(0, 1), values.at(0, 0)}));
}

void reverse_sequence(Call& call) {
  call.require_rank(0, 2);
  const Dims outer = part_of(call.shape(0), 0, 2);
  const Dims axes = axes_in({call.integer("time_axis", 0), call.integer("batch_axis", 1)}, 2);
  call.require_shape(1, {outer[axes[1]]});
  const View lengths =
      checked_lengths(call.builder, call.indices(1), outer[axes[0]]).with_axis(axes[0]);
  const View time = places_along(call.builder, outer, axes[0]);
  const View mirrored = call.map(Map::subtract, {call.map(Map::subtract, {lengths, 1.0}), time});
  std::vector<View> places(2, places_along(call.builder, outer, axes[1]));
  places[axes[0]] = call.map(Map::select, {call.map(Map::less, {time, lengths}), mirrored, time});
  give_rows(call, 2, offsets_of(call, places, outer));
}

constexpr Operator kIndexingRows[] = {
    {"Gather", gather_node, 2, "axis"},
    {"GatherElements", gather_elements, 2, "axis"},
    {"GatherND", gather_nd, 2, "batch_dims"},
    {"ScatterElements", scatter_elements, 3, "axis reduction=none|add|mul|max|min"},
    {"ScatterND", scatter_nd, 3, "reduction=none|add|mul|max|min"},
    {"OneHot", one_hot, 3, "axis"},
    {"ReverseSequence", reverse_sequence, 2, "batch_axis time_axis"},
};

}  // namespace

Operators indexing_operators() { return kIndexingRows; }

}  // namespace lanemath::graph
