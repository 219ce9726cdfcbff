#pragma once

#include "kernels/arguments/slots.h"

namespace lanemath {

// A partial sparse vector's slots, from the arguments that describe it.
constexpr Slots slots_of(const int* pos, int origin, int first, int end) {
  return first < end ? Slots{pos + first, static_cast<size_t>(end - first), origin} : Slots{};
}

}  // namespace lanemath
