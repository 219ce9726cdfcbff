// Reads an SRU's tensors, and checks that they fit each other.
#pragma once

#include "dispatch/recurrent/sru/parameters.h"
#include "formats/loading/sru/locate.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// Everything but the config.
SruParameters read_sru_tensors(const WeightSet& weights, const SruLocation& location);

}  // namespace lanemath
