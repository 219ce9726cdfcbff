// Reads the state_dict of PyTorch's sru.SRU, in the key layout of version 2.6 or 3.0. The matrices
// are read from the set when they are packed, so it must live until then.
#pragma once

#include "dispatch/recurrent/sru/parameters.h"
#include "formats/loading/catalog.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// `prefix` and `arguments` are those of lanemath_sru_options, and may be null.
SruParameters read_sru(const WeightSet& weights, const char* prefix, const char* arguments);

SruParameters read_sru(const Catalog& catalog, const FoundModel& found, const char* arguments);

}  // namespace lanemath
