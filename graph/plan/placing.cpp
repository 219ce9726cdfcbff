#include "graph/plan/placing.h"

#include <algorithm>
#include <array>

#include "graph/plan/costs.h"

namespace lanemath::graph {
namespace {

// The type that its pieces are held in, if they agree.
Type held_type(const Tensor& tensor) {
  const auto is_alike = [&](const Piece& piece) {
    return piece.view.type() == tensor.pieces[0].view.type();
  };
  return !tensor.pieces.empty() && std::ranges::all_of(tensor.pieces, is_alike)
             ? tensor.pieces[0].view.type()
             : working_type(tensor.type);
}

const View& largest_piece(const Tensor& tensor) {
  const auto size = [](const Piece& piece) { return piece.view.compact().count(); };
  return std::ranges::max_element(tensor.pieces, {}, size)->view;
}

// Row-major within each run of axes that the new shape regroups. The runs go as the largest piece
// has them, if that leaves its rows whole.
Dims order_for_reshaping(const Tensor& tensor, const Dims& shape) {
  const View& lead = largest_piece(tensor);
  const int64_t inner = lead.order().back();
  Dims order = in_order(tensor.rank());
  for (const Regrouping group : regroup(tensor.shape, shape)) {
    if (std::cmp_equal(inner + 1, group.from.end) && lead.shape[inner] >= kPlannedLanes / 2) {
      for (std::size_t axis = group.from.begin; axis < group.from.end; ++axis) {
        order = with_last(order, static_cast<int64_t>(axis));
      }
    }
  }
  return order;
}

}  // namespace

void place_into(Builder& builder, const Tensor& tensor, const View& target) {
  for (const Piece& piece : tensor.pieces) {
    View part = target;
    part.shape = piece.view.shape;
    for (std::size_t axis = 0; axis < tensor.rank(); ++axis) {
      part.offset += piece.corner[axis] * target.strides[axis];
    }
    builder.copy(piece.view, part);
  }
}

View place(Builder& builder, const Tensor& tensor, const Dims& order) {
  View result = builder.allocate(held_type(tensor), tensor.shape, order, tensor.is_constant());
  place_into(builder, tensor, result);
  return result;
}

double cycles_to_place(const Tensor& tensor, const Dims& order) {
  double cycles = 0;
  for (const Piece& piece : tensor.pieces) {
    const auto inner = std::find_if(order.rbegin(), order.rend(),
                                    [&](int64_t axis) { return tensor.shape[axis] > 1; });
    const bool has_rows = inner == order.rend() || (piece.view.shape[*inner] > 1 &&
                                                    std::abs(piece.view.strides[*inner]) <= 1);
    cycles +=
        static_cast<double>(piece.view.count()) * (has_rows ? kCopyCycles : kRearrangingCycles);
  }
  return cycles;
}

View view_of(Builder& builder, const Tensor& tensor) {
  if (tensor.pieces.size() == 1) {
    return tensor.pieces[0].view;
  }
  Dims order = in_order(tensor.rank());
  if (!tensor.pieces.empty()) {
    const Dims leading = largest_piece(tensor).order();
    // A tie goes to row-major, which outputs and reshaping want.
    const bool is_alike = tensor.shape[leading.back()] == 1 || leading.back() == order.back();
    if (!is_alike && cycles_to_place(tensor, leading) < cycles_to_place(tensor, order)) {
      order = leading;
    }
  }
  return place(builder, tensor, order);
}

Tensor reshape(Builder& builder, const Tensor& tensor, const Dims& shape) {
  require(count_of(shape) == count_of(tensor.shape), "the shape ", ShapeText{tensor.shape},
          " cannot become ", ShapeText{shape});
  if (std::optional<Tensor> result = tensor.reshaped(shape)) {
    return *result;
  }
  return {tensor.type,
          place(builder, tensor, order_for_reshaping(tensor, shape)).reshaped(shape).value()};
}

View reshape(Builder& builder, const View& view, const Dims& shape) {
  const Tensor result = reshape(builder, Tensor(view.type(), view), shape);
  return result.pieces.empty() ? view.reshaped(shape).value() : result.pieces[0].view;
}

Tensor pad(const Tensor& tensor, const Dims& before, const Dims& after, const View& filler) {
  Tensor result = tensor;
  // From the last axis, so that the first ones' borders are whole runs of memory.
  for (std::size_t axis = tensor.rank(); axis-- > 0;) {
    if (before[axis] == 0 && after[axis] == 0) {
      continue;
    }
    const auto border = [&](int64_t extent) {
      Dims shape = result.shape;
      shape[axis] = std::max<int64_t>(extent, 0);
      return Tensor(tensor.type, filler.broadcast(shape));
    };
    const std::array parts{border(before[axis]), result, border(after[axis])};
    const int64_t length = tensor.shape[axis] + before[axis] + after[axis];
    result = concatenated(parts, axis).sliced(axis, std::max<int64_t>(-before[axis], 0), length);
  }
  return result;
}

}  // namespace lanemath::graph
