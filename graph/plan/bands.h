// Finds the neighbouring steps that can run as one pass, a band at a time.
#pragma once

#include <span>
#include <vector>

#include "graph/steps/loops.h"

namespace lanemath::graph {

// Steps that become one instruction. With 0 slices it is a single step that is not cut.
struct Group {
  Range steps;
  std::size_t slices = 0;
  std::size_t band = 0;
};

// `loops` has an entry for each step, which counts only for the strided ones.
std::vector<Group> group_steps(std::span<const Step> steps, std::span<const Loops> loops,
                               bool joins_steps);

}  // namespace lanemath::graph
