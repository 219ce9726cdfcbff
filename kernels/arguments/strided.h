// Views of the arrays that kernels work on. Strides count elements.
#pragma once

#include "kernels/table.h"

namespace lanemath {

// A matrix: row i starts at data[i * stride].
template <class T>
struct Rows {
  T* data;
  size_t stride;
};

// A grid of contiguous runs: run (i, j) starts at data[i * outer + j * inner].
template <class T>
struct Grid {
  T* data;
  size_t outer;
  size_t inner;
};

}  // namespace lanemath
