// The positions of CpuMath's partial sparse vectors.
#pragma once

#include "kernels/table.h"

namespace lanemath {

// Some slots of a dense array: positions[k] - origin for each k < count.
struct Slots {
  const int* positions;
  size_t count;
  int origin;
};

}  // namespace lanemath
