#include "graph/values/view.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "dispatch/runtime/error.h"

namespace lanemath::graph {

int64_t count_of(const Dims& shape) {
  // An empty tensor's other axes are held to the limit too, so that no stride overflows.
  int64_t count = 1;
  bool is_empty = false;
  for (const int64_t extent : shape) {
    require(extent >= 0, "the shape ", ShapeText{shape}, " has a negative size");
    require(extent <= kMaxElements && extent * count <= kMaxElements, "the shape ",
            ShapeText{shape}, " has more elements than the limit of ", kMaxElements);
    is_empty |= extent == 0;
    count *= std::max<int64_t>(extent, 1);
  }
  return is_empty ? 0 : count;
}

Dims in_order(std::size_t rank) {
  Dims order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Dims permuted(const Dims& values, const Dims& order) {
  Dims result(order.size());
  std::ranges::transform(order, result.begin(), [&](int64_t axis) { return values[axis]; });
  return result;
}

Dims inverse_of(const Dims& order) {
  Dims inverse(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    inverse[order[i]] = static_cast<int64_t>(i);
  }
  return inverse;
}

Dims with_last(Dims order, int64_t axis) {
  order.erase_if([=](int64_t each) { return each == axis; });
  order.push_back(axis);
  return order;
}

Dims joined(Dims first, const Dims& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Dims part_of(const Dims& values, std::size_t begin, std::size_t end) {
  return {values.data() + begin, values.data() + end};
}

Dims broadcast_shape(const Dims& a, const Dims& b) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims shape = a.size() < b.size() ? b : a;
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    int64_t& extent = shape[shape.size() - shorter.size() + i];
    require(extent == shorter[i] || extent == 1 || shorter[i] == 1, "the shapes ", ShapeText{a},
            " and ", ShapeText{b}, " do not broadcast");
    extent = extent == 1 ? shorter[i] : extent;
  }
  count_of(shape);
  return shape;
}

View View::over(std::shared_ptr<Memory> memory, const Dims& shape, const Dims& order) {
  View view{std::move(memory), 0, shape, Dims(shape.size())};
  int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    view.strides[*axis] = stride;
    stride *= shape[*axis];
  }
  return view;
}

int64_t View::count() const {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

bool View::is_row_major() const {
  int64_t stride = 1;
  for (std::size_t axis = rank(); axis-- > 0; stride *= shape[axis]) {
    if (shape[axis] > 1 && strides[axis] != stride) {
      return count() == 0;
    }
  }
  return true;
}

bool View::has_each_element_once() const {
  return offset == 0 && count() == memory->count &&
         (is_row_major() || transposed(order()).is_row_major());
}

bool View::has_same_elements(const View& other) const {
  bool same = memory == other.memory && offset == other.offset && shape == other.shape;
  for (std::size_t axis = 0; same && axis < rank(); ++axis) {
    same = shape[axis] == 1 || strides[axis] == other.strides[axis];
  }
  return same;
}

std::optional<float> View::only_float() const {
  const bool is_one = is_constant() && type() == Type::float32 && compact().count() == 1;
  return is_one ? std::optional(*data<float>()) : std::nullopt;
}

int64_t View::lowest() const {
  int64_t result = offset;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    result += std::min<int64_t>(strides[axis], 0) * (shape[axis] - 1);
  }
  return result;
}

int64_t View::highest() const {
  int64_t result = offset;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    result += std::max<int64_t>(strides[axis], 0) * (shape[axis] - 1);
  }
  return result;
}

Dims View::order() const {
  const auto place = [&](int64_t axis) {
    return std::pair(varies_along(axis) ? -std::abs(strides[axis]) : INT64_MIN, axis);
  };
  Dims axes = in_order(rank());
  std::ranges::sort(axes, {}, place);
  return axes;
}

View View::transposed(const Dims& order) const {
  return {memory, offset, permuted(shape, order), permuted(strides, order)};
}

View View::sliced(std::size_t axis, int64_t first, int64_t count, int64_t step) const {
  View view = *this;
  view.offset += count == 0 ? 0 : first * strides[axis];
  view.shape[axis] = count;
  view.strides[axis] *= count > 1 ? step : 1;
  return view;
}

View View::with_axis(std::size_t axis, int64_t extent, int64_t stride) const {
  View view = *this;
  view.shape.insert(view.shape.begin() + static_cast<std::ptrdiff_t>(axis), extent);
  view.strides.insert(view.strides.begin() + static_cast<std::ptrdiff_t>(axis), stride);
  return view;
}

View View::at(std::size_t axis, int64_t index) const {
  View view = sliced(axis, index, 1);
  view.shape.erase(view.shape.begin() + static_cast<std::ptrdiff_t>(axis));
  view.strides.erase(view.strides.begin() + static_cast<std::ptrdiff_t>(axis));
  return view;
}

View View::broadcast(const Dims& to) const {
  View view{memory, offset, to, Dims(to.size())};
  bool fits = rank() <= to.size();
  for (std::size_t axis = 0; fits && axis < rank(); ++axis) {
    const std::size_t place = to.size() - rank() + axis;
    fits = shape[axis] == to[place] || shape[axis] == 1;
    view.strides[place] = shape[axis] == 1 ? 0 : strides[axis];
  }
  require(fits, "the shape ", ShapeText{shape}, " does not broadcast to ", ShapeText{to});
  return view;
}

View View::compact() const {
  View view = *this;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    view.shape[axis] = strides[axis] == 0 ? std::min<int64_t>(shape[axis], 1) : shape[axis];
  }
  return view;
}

std::optional<View> View::reshaped(const Dims& to) const {
  View view{memory, offset, to, Dims(to.size())};
  if (count() == 0) {
    return view;
  }
  for (const auto [old_axes, new_axes] : regroup(shape, to)) {
    int64_t stride = strides[old_axes.end - 1];
    int64_t expected = stride;
    for (std::size_t axis = old_axes.end; axis-- > old_axes.begin; expected *= shape[axis]) {
      if (shape[axis] > 1 && strides[axis] != expected) {
        return std::nullopt;
      }
    }
    for (std::size_t axis = new_axes.end; axis-- > new_axes.begin; stride *= to[axis]) {
      view.strides[axis] = stride;
    }
  }
  return view;
}

std::vector<Regrouping> regroup(const Dims& from, const Dims& to) {
  std::vector<Regrouping> groups;
  for (std::size_t i = 0, j = 0; i < from.size() && j < to.size();) {
    if (from[i] == 1 || to[j] == 1) {
      ++(from[i] == 1 ? i : j);
      continue;
    }
    Regrouping group{{i, i}, {j, j}};
    for (int64_t have = from[i++], want = to[j++]; have != want;) {
      have < want ? have *= from[i++] : want *= to[j++];
    }
    group.from.end = i;
    group.to.end = j;
    groups.push_back(group);
  }
  return groups;
}

}  // namespace lanemath::graph
