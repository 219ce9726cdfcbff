#pragma once

#include <lanemath/weights.h>

#include "dispatch/weights/weight_set.h"

struct lanemath_weights {
  lanemath::WeightSet set;
};
