// Models that between them reach every kind of step, for the promises that hold for all graphs.
#pragma once

#include <string>
#include <vector>

#include "tests/support/net.h"

namespace lanemath::test {

struct SampleGraph {
  std::string name;
  std::string model;
  std::vector<Array> inputs;  // the first output can feed the first of these, as a state
};

// Most of their axes have `width` elements. From about 50, a run is worth threads.
std::vector<SampleGraph> sample_graphs(int64_t width);

}  // namespace lanemath::test
