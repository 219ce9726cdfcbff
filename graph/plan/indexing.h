// Plans reading and writing at indices. A negative one counts from the end, and one out of range is
// an error: when planning if it is constant, and else in the run.
#pragma once

#include <optional>

#include "graph/plan/builder.h"
#include "graph/values/tensor.h"

namespace lanemath::graph {

// `count` int64 from `first` on.
View counting(Builder& builder, int64_t count, int64_t first = 0);

// As int64 from 0 to below `extent`.
View checked_indices(Builder& builder, const View& indices, int64_t extent);

// As int64 from 0 to `most`, where no negative one counts.
View checked_lengths(Builder& builder, const View& lengths, int64_t most);

// The indices' axes take the place of `axis`. They are int64, and known to be in range.
View take(Builder& builder, const View& data, std::size_t axis, const View& indices);

// The same for any indices. Constant ones that follow a simple pattern give views.
Tensor gather(Builder& builder, const Tensor& data, std::size_t axis, const View& indices);

// Changes rows of a row-major target in place, one after another: each becomes a row of `updates`,
// or is combined with it. The indices are as for take().
void put(Builder& builder, const View& target, const View& indices, const View& updates,
         std::optional<Map> combination = std::nullopt);

}  // namespace lanemath::graph
