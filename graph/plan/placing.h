// Brings a tensor's pieces into one place, where a kernel or a new shape needs that.
#pragma once

#include "graph/plan/builder.h"
#include "graph/values/tensor.h"

namespace lanemath::graph {

void place_into(Builder& builder, const Tensor& tensor, const View& target);

// A new array, with its axes in that order from the outermost.
View place(Builder& builder, const Tensor& tensor, const Dims& order);
double cycles_to_place(const Tensor& tensor, const Dims& order);

// Its one view, or else a new array in the order that suits its pieces.
View view_of(Builder& builder, const Tensor& tensor);

// Refuses a shape with another count.
Tensor reshape(Builder& builder, const Tensor& tensor, const Dims& shape);
View reshape(Builder& builder, const View& view, const Dims& shape);

// Adds so many elements before and after each axis, or takes them away if that is negative.
Tensor pad(const Tensor& tensor, const Dims& before, const Dims& after, const View& filler);

}  // namespace lanemath::graph
