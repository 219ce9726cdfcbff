#include "graph/values/tensor.h"

#include <algorithm>
#include <utility>

#include "dispatch/runtime/error.h"

namespace lanemath::graph {
namespace {

Tensor blank(Type type, Dims shape) {
  Tensor tensor;
  tensor.type = type;
  tensor.shape = std::move(shape);
  return tensor;
}

// How many of distance, distance - step, distance - 2 step... are above 0, up to `count`.
int64_t steps_within(int64_t distance, int64_t step, int64_t count) {
  if (distance <= 0) {
    return 0;
  }
  return step == 0 ? count : std::min(count, (distance - 1) / step + 1);
}

// Gives a piece's corner and shape on the new axes, if it is whole along all but the first of them.
bool regroup_piece(const Piece& piece, const Dims& from, Regrouping group, const Dims& to,
                   Dims& corner, Dims& shape) {
  const std::size_t lead = group.from.begin;
  int64_t old_inner = 1;
  for (std::size_t axis = lead + 1; axis < group.from.end; old_inner *= from[axis++]) {
    if (piece.view.shape[axis] != from[axis]) {
      return false;
    }
  }
  const int64_t new_inner = count_of(part_of(to, group.to.begin + 1, group.to.end));
  const int64_t first = piece.corner[lead] * old_inner;
  const int64_t count = piece.view.shape[lead] * old_inner;
  corner[group.to.begin] = first / new_inner;
  shape[group.to.begin] = count / new_inner;
  return first % new_inner == 0 && count % new_inner == 0;
}

Piece cut(const Piece& piece, std::size_t axis, int64_t begin, int64_t end) {
  Piece part{piece.corner, piece.view.sliced(axis, begin - piece.corner[axis], end - begin)};
  part.corner[axis] = begin;
  return part;
}

}  // namespace

Tensor::Tensor(Type element_type, const View& view) : type(element_type), shape(view.shape) {
  if (count_of(shape) > 0) {
    pieces.push_back({Dims(rank()), view});
  }
}

bool Tensor::is_constant() const {
  return std::ranges::all_of(pieces, [](const Piece& piece) { return piece.view.is_constant(); });
}

Tensor Tensor::transposed(const Dims& order) const {
  Tensor result = blank(type, permuted(shape, order));
  for (const Piece& piece : pieces) {
    result.pieces.push_back({permuted(piece.corner, order), piece.view.transposed(order)});
  }
  return result;
}

Tensor Tensor::sliced(std::size_t axis, int64_t first, int64_t count, int64_t step) const {
  Tensor result = blank(type, shape);
  result.shape[axis] = count;
  count_of(result.shape);
  for (const Piece& piece : pieces) {
    const int64_t low = piece.corner[axis];
    const int64_t high = low + piece.view.shape[axis];
    const int64_t begin = step < 0 ? steps_within(first - high + 1, -step, count)
                                   : steps_within(low - first, step, count);
    const int64_t end = step < 0 ? steps_within(first - low + 1, -step, count)
                                 : steps_within(high - first, step, count);
    if (begin < end) {
      result.pieces.push_back(
          {piece.corner, piece.view.sliced(axis, first + begin * step - low, end - begin, step)});
      result.pieces.back().corner[axis] = begin;
    }
  }
  return result;
}

std::optional<Tensor> Tensor::reshaped(const Dims& to) const {
  Tensor result = blank(type, to);
  for (const Piece& piece : pieces) {
    Dims corner(to.size());
    Dims extents = to;
    if (pieces.size() > 1) {
      for (const Regrouping group : regroup(shape, to)) {
        if (!regroup_piece(piece, shape, group, to, corner, extents)) {
          return std::nullopt;
        }
      }
    }
    std::optional<View> view = piece.view.reshaped(extents);
    if (!view) {
      return std::nullopt;
    }
    result.pieces.push_back({std::move(corner), std::move(*view)});
  }
  return result;
}

Tensor Tensor::patched(const Dims& corner, const Tensor& patch) const {
  Tensor result = blank(type, shape);
  for (Piece rest : pieces) {
    bool meets = true;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      meets &= rest.corner[axis] < corner[axis] + patch.shape[axis] &&
               corner[axis] < rest.corner[axis] + rest.view.shape[axis];
    }
    if (!meets) {
      result.pieces.push_back(std::move(rest));
      continue;
    }
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      const int64_t begin = rest.corner[axis];
      const int64_t end = begin + rest.view.shape[axis];
      const int64_t low = std::max(begin, corner[axis]);
      const int64_t high = std::min(end, corner[axis] + patch.shape[axis]);
      for (const auto& [from, to] : {std::pair(begin, low), std::pair(high, end)}) {
        if (from < to) {
          result.pieces.push_back(cut(rest, axis, from, to));
        }
      }
      rest = cut(rest, axis, low, high);
    }
  }
  for (Piece piece : patch.pieces) {
    std::ranges::transform(piece.corner, corner, piece.corner.begin(), std::plus());
    result.pieces.push_back(std::move(piece));
  }
  return result;
}

Tensor concatenated(std::span<const Tensor> parts, std::size_t axis) {
  Tensor result = blank(parts.front().type, parts.front().shape);
  int64_t length = 0;
  for (const Tensor& part : parts) {
    require(part.type == result.type, "it joins ", result.type, " with ", part.type);
    result.shape[axis] = axis < part.rank() ? part.shape[axis] : 0;
    require(part.shape == result.shape, "the shapes ", ShapeText{parts.front().shape}, " and ",
            ShapeText{part.shape}, " cannot be joined along axis ", axis);
    for (const Piece& piece : part.pieces) {
      result.pieces.push_back(piece);
      result.pieces.back().corner[axis] += length;
    }
    length += part.shape[axis];
  }
  result.shape[axis] = length;
  count_of(result.shape);
  return result;
}

Tensor stacked(std::span<const Tensor> parts, std::size_t axis) {
  std::vector<Tensor> slices;
  for (const Tensor& part : parts) {
    require(part.shape == parts[0].shape, "the shapes ", ShapeText{parts[0].shape}, " and ",
            ShapeText{part.shape}, " cannot be stacked");
    Dims shape = part.shape;
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
    slices.push_back(part.reshaped(shape).value());
  }
  return concatenated(slices, axis);
}

}  // namespace lanemath::graph
