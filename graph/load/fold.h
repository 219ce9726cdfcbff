// Does once for a graph what depends only on its constants: reads them, computes what follows from
// them, and packs the weights. Each is let go as soon as nothing more needs it.
#pragma once

#include <vector>

#include "dispatch/layers/packed_matrix.h"
#include "graph/load/resolve.h"

namespace lanemath::graph {

struct Constants {
  std::vector<ValueRef> values;  // by id; one that was packed has only its shape and type
  int64_t bytes = 0;             // of those and of the packed weights
};

Constants fold(Resolved& resolved, Precision precision);

}  // namespace lanemath::graph
