// The Arm side of ../across.h.
#pragma once

#include "kernels/simd/across.h"

namespace lanemath::LANEMATH_LEVEL {

template <class Mask>
LANEMATH_INLINE bool any(Mask mask) {
  return vmaxvq_u32(bit_cast<uint32x4_t>(mask)) != 0;
}

LANEMATH_INLINE uint32_t lane_bits(Ints mask) { return vaddvq_s32(mask & Ints{1, 2, 4, 8}); }

}  // namespace lanemath::LANEMATH_LEVEL
