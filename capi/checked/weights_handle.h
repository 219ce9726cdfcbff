#pragma once

#include <lanemath/weights.h>

#include <mutex>
#include <optional>
#include <vector>

#include "formats/loading/listing.h"
#include "formats/weights/weight_set.h"

struct lanemath_weights {
  lanemath::WeightSet set;

  // Listed when first asked for, and kept because callers hold pointers into it.
  mutable std::mutex listing{};
  mutable std::optional<std::vector<lanemath::ModelSummary>> models{};
};
