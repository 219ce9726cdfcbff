// The defaults and the valid ranges of the optimizers' options.
#pragma once

#include <lanemath/optimizer.h>

#include "dispatch/optimizer/rule.h"

namespace lanemath {

lanemath_optimizer_options default_options(lanemath_algorithm algorithm);

Hyperparameters checked_options(const lanemath_optimizer_options& options);

}  // namespace lanemath
