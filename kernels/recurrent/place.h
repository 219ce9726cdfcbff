#pragma once

#include "kernels/arguments/strided.h"

namespace lanemath {

// One step of one sequence, among those that a driver has in hand. Padding has no place.
struct Place {
  uint32_t step;
  uint32_t row;
};

}  // namespace lanemath
