// Turns parameters back into a set of weights that owns its floats, and that reads as the same
// parameters again. The keys have no prefix.
#pragma once

#include "dispatch/recurrent/rnn/parameters.h"
#include "dispatch/recurrent/sru/parameters.h"
#include "formats/loading/linear.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

WeightSet save(const RnnParameters& model);
WeightSet save(const SruParameters& model);
WeightSet save(const LinearParameters& layer);

}  // namespace lanemath
