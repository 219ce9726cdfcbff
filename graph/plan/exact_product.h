// Plans the int32 product of two quantized matrices, less their zero points.
#pragma once

#include "graph/plan/builder.h"

namespace lanemath::graph {

struct ExactWeights {
  View strips;
  int64_t depth = 0;
  int64_t outputs = 0;

  [[nodiscard]] int64_t bytes() const { return strips.count() * int64_t{sizeof(float)}; }
};

// b is [depth][outputs], of the given type of bytes. Its zero points broadcast to [outputs].
ExactWeights pack_exactly(Builder& builder, const View& b, Type type, const View& zeros);

// a is [...][depth], and its zero points broadcast to [...][1].
View multiply_exactly(Builder& builder, const View& a, Type type, const View& zeros,
                      const ExactWeights& weights);

}  // namespace lanemath::graph
