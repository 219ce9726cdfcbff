// Every dot is a matrix product: its rows are the indices of a that are not summed over, and its
// columns those of b. Axes that continue one another in memory merge into one. Of those that
// remain, one serves as the rows, one as the columns, and the others make a batch of products.
#include "dispatch/tensor/dot/dot.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "dispatch/tensor/dot/multiply.h"
#include "dispatch/tensor/dot/scale.h"
#include "dispatch/tensor/loop_nest.h"

namespace lanemath {
namespace {

using Loops = LoopNest<3>;  // over a, b and out

// Picks the loop that makes the best side of a matrix, and adds the others to the batch.
Loops::Loop choose_side(const Loops& nest, Loops& batch) {
  constexpr std::size_t kLongEnough = 16;  // for the innermost, whose strides are the shortest
  const auto loops = nest.loops();
  const Loops::Loop& side = nest.inner().extent >= kLongEnough
                                ? nest.inner()
                                : *std::ranges::max_element(loops, {}, &Loops::Loop::extent);
  for (const Loops::Loop& loop : loops) {
    if (&loop != &side) {
      batch.add(loop.extent, loop.strides);
    }
  }
  return side.extent == 1 ? Loops::Loop{1, {1, 1, 1}} : side;
}

template <class T>
void contract(const View& a, const View& b, const View& out) {
  const std::size_t a_summed = a.rank() - 1;
  const std::size_t b_summed = summed_axis_of_b(b.rank());
  Loops of_a;
  Loops of_b;
  const auto axes = out.axes_by_stride();
  for (const std::size_t axis : std::span(axes).first(out.rank())) {
    if (axis < a_summed) {
      of_a.add(out.extent(axis), {a.stride(axis), 0, out.stride(axis)});
    } else {
      const std::size_t in_b = axis + 1 == out.rank() ? b.rank() - 1 : axis - a_summed;
      of_b.add(out.extent(axis), {0, b.stride(in_b), out.stride(axis)});
    }
  }

  Loops batch;
  const Loops::Loop columns = choose_side(of_b, batch);
  const Loops::Loop rows = choose_side(of_a, batch);
  const std::size_t depth = a.extent(a_summed);
  multiply<T>({.rows = rows.extent,
               .columns = columns.extent,
               .depth = depth,
               .a = {a.data<T>(), rows.strides[0], depth == 1 ? 1 : a.stride(a_summed)},
               .b = {b.data<T>(), depth == 1 ? 1 : b.stride(b_summed), columns.strides[1]},
               .c = {out.data<T>(), rows.strides[2], columns.strides[2]}},
              batch);
}

template <class T>
void dot_of(const View& a, const View& b, const View& out) {
  if (out.size() == 0) {
    return;
  }
  if (a.rank() == 0) {
    scale(*a.data<T>(), &b, out);
  } else if (b.rank() == 0) {
    scale(*b.data<T>(), &a, out);
  } else if (a.size() == 0) {
    scale(T{0}, nullptr, out);
  } else {
    contract<T>(a, b, out);
  }
}

}  // namespace

std::size_t dot_shape(std::span<const int64_t> a, std::span<const int64_t> b, int64_t* extents) {
  const bool sums = !a.empty() && !b.empty();
  std::size_t rank = 0;
  const auto append = [&](std::span<const int64_t> shape, std::size_t summed) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (!sums || axis != summed) {
        extents[rank++] = shape[axis];
      }
    }
  };
  append(a, a.size() - 1);
  append(b, summed_axis_of_b(b.size()));
  return rank;
}

void dot(const View& a, const View& b, const View& out) {
  with_arithmetic_of(out.type(), [&]<class T>(T /*zero*/) { dot_of<T>(a, b, out); });
}

}  // namespace lanemath
