// The state_dict of torch.nn.Linear, or of a convolution of size 1.
#pragma once

#include <vector>

#include "dispatch/layers/weight_matrix.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

struct LinearParameters {
  WeightMatrix weight;
  std::vector<float> bias;  // empty if it has none
};

// `prefix` may be null. The set must live until the matrix is packed.
LinearParameters read_linear(const WeightSet& weights, const char* prefix);

}  // namespace lanemath
