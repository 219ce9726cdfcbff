// Finds all that a graph has and Lanemath cannot run, before any weight is read.
#pragma once

#include <string>
#include <vector>

#include "graph/load/resolve.h"

namespace lanemath::graph {

// A phrase for each operator, attribute and type, such as "the operator 'Multinomial' (node 'x')".
std::vector<std::string> find_missing(const onnx::Model& model, const Resolved& resolved);

}  // namespace lanemath::graph
