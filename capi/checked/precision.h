#pragma once

#include <lanemath/core.h>

#include "dispatch/layers/packed_matrix.h"
#include "dispatch/runtime/error.h"

namespace lanemath {

static_assert(static_cast<int>(Precision::f32) == LANEMATH_PRECISION_F32 &&
              static_cast<int>(Precision::bf16) == LANEMATH_PRECISION_BF16 &&
              static_cast<int>(Precision::int8) == LANEMATH_PRECISION_INT8);

inline Precision precision_of(lanemath_precision value) {
  require(value >= LANEMATH_PRECISION_F32 && value <= LANEMATH_PRECISION_INT8,
          "options->precision is ", value, "; expected 0 (f32), 1 (bf16) or 2 (int8)");
  return static_cast<Precision>(value);
}

}  // namespace lanemath
