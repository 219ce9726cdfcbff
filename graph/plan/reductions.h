// Plans products, convolutions, pooling and reductions, which are all one thing on different views:
// each element of the result combines the terms along the last axes.
#pragma once

#include <optional>

#include "graph/plan/builder.h"

namespace lanemath::graph {

struct Terms {
  Reduce reduce;
  std::size_t reduced_axes;
  View x;
  std::optional<View> w{};      // of a dot. It has the rank of x, and the two broadcast.
  std::optional<View> start{};  // broadcast to the result
  int64_t divisor = 1;

  [[nodiscard]] Dims result_shape() const;
  [[nodiscard]] bool is_constant() const;
};

// Roughly, for a result that is contiguous along that axis.
double cycles_for(const Terms& terms, std::size_t inner_axis);

void reduce_into(Builder& builder, const View& result, const Terms& terms);

// The same, in the layout that suits the terms.
View reduce(Builder& builder, const Terms& terms);

// Reduces any axes of x, which stay with one element each.
View reduce(Builder& builder, Reduce kind, const View& x, const Dims& axes, int64_t divisor = 1);

// Of the elements for a sum, and of their squares for a dot.
inline View mean_of(Builder& builder, Reduce kind, const View& x, const Dims& axes) {
  return reduce(builder, kind, x, axes, count_of(permuted(x.shape, axes)));
}

}  // namespace lanemath::graph
