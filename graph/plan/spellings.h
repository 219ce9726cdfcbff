// Activations that an exporter spelled out in several nodes.
#pragma once

#include "graph/plan/uses.h"

namespace lanemath::graph {

// If such a chain of maps starts at that step, makes its last step the activation, and the others
// gone.
void join_spelled_activation(std::span<Step> steps, const Uses& uses, std::size_t first);

}  // namespace lanemath::graph
