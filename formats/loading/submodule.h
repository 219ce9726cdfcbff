// One submodule of a checkpoint, as if it had been saved alone.
#pragma once

#include "formats/weights/weight_set.h"

namespace lanemath {

// The tensors under a prefix and the metadata meant for them, all without the prefix.
WeightSet select_submodule(const WeightSet& weights, const char* prefix);

}  // namespace lanemath
