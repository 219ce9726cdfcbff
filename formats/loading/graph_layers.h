// The layers in a file that has a graph. Its exporter keeps some weights' names and folds others
// away, so there the nodes say what a layer is, and the names prove nothing.
#pragma once

#include <vector>

#include "formats/loading/catalog.h"
#include "formats/loading/linear.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

inline bool has_graph(const WeightSet& weights) { return weights.contents().graph.has_value(); }

// Each recurrent node under its name, and each stack of like nodes that feed one another under
// their names joined by '+'.
std::vector<FoundModel> find_graph_models(const WeightSet& weights);

[[noreturn]] void refuse_graph_without(ModelCell cell);

LinearParameters read_graph_linear(const WeightSet& weights, const char* prefix);

}  // namespace lanemath
