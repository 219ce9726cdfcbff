// Helpers for grids that are indexed by (step, row).
#pragma once

#include "kernels/arguments/strided.h"

namespace lanemath {

template <class T>
Grid<T> offset(Grid<T> grid, size_t steps, size_t columns) {
  return {grid.data + steps * grid.outer + columns, grid.outer, grid.inner};
}

inline Grid<const float> read_only(Grid<float> grid) { return {grid.data, grid.outer, grid.inner}; }

}  // namespace lanemath
