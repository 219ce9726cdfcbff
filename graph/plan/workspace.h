// Gives each array its place in the workspace, which it has only while it is needed.
#pragma once

#include <span>
#include <vector>

#include "graph/plan/bands.h"
#include "graph/plan/builder.h"

namespace lanemath::graph {

struct Workspace {
  struct Place {
    std::size_t offset = 0;
    bool is_local = false;  // it never leaves its pass, and so holds one band for each thread
  };

  std::vector<Place> places;       // by the memory's id
  std::vector<std::size_t> rooms;  // by group: the bytes of one thread's local arrays
  std::size_t bytes = 0;
};

Workspace lay_out_workspace(const Builder& builder, std::span<const Loops> loops,
                            std::span<const Group> groups, std::size_t threads);

}  // namespace lanemath::graph
