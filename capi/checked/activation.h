#pragma once

#include <lanemath/activation.h>

#include "dispatch/layers/activation.h"

namespace lanemath {

// Refuses an unknown value. `name` is the argument's.
Activation activation_of(lanemath_activation value, const char* name);

}  // namespace lanemath
