// Swaps two axes of an array.
#pragma once

#include "kernels/arguments/strided.h"
#include "kernels/table.h"

namespace lanemath {

struct TransposeKernels {
  // Copies run (i, j) of `from` to run (j, i) of `to`, for i < rows and j < columns. A run is
  // `length` floats; with 1, this is an ordinary transposition.
  void (*transpose)(size_t rows, size_t columns, size_t length, Grid<const float> from,
                    Grid<float> to);
};

}  // namespace lanemath
