// The weights of a matrix product or a convolution, laid out once for the kernels.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dispatch/layers/packed_matrix.h"
#include "graph/plan/reductions.h"

namespace lanemath::graph {

struct Weights {
  // The outputs lie in panels as wide as a tile: [group][panel][output][depth...]. A last, narrower
  // panel has a view of its own.
  std::vector<View> panels;

  std::shared_ptr<const PackedMatrix> narrow;  // instead of those, in bf16 or int8
  int64_t groups = 0;
  int64_t outputs = 0;  // in each group

  [[nodiscard]] int64_t bytes() const;
  [[nodiscard]] bool is_constant_with(const std::optional<View>& start) const {
    return all_constant(panels) && (!start || start->is_constant());
  }
};

struct Narrowing {
  Precision precision = Precision::f32;
  std::vector<View> biases;  // constants that are only judged, and not added
};

// From floats as [group][output][depth...]. Only a large constant matrix is narrowed, and only if
// dispatch/layers/narrowing.h finds that safe.
Weights pack_weights(Builder& builder, const View& w, const Narrowing& narrowing = {});

// x is [...][group][depth...], and the depth has so many axes. The result is
// [...][group][panel][output].
Terms terms_of(const View& x, const View& panels, std::size_t depth_axes);

// y and `start` are [...][group][output]. The panels may have gained axes in front.
void multiply_into(Builder& builder, const View& y, const View& x, const Weights& weights,
                   const std::optional<View>& start);

// The same for one group and one axis of depth, in the layout that suits x.
View multiply(Builder& builder, const View& x, const Weights& weights,
              const std::optional<View>& start);

}  // namespace lanemath::graph
