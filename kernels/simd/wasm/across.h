// The WebAssembly side of ../across.h.
#pragma once

#include "kernels/simd/across.h"

namespace lanemath::LANEMATH_LEVEL {

template <class Mask>
LANEMATH_INLINE bool any(Mask mask) {
  return wasm_v128_any_true(bit_cast<v128_t>(mask));
}

LANEMATH_INLINE uint32_t lane_bits(Ints mask) { return wasm_i32x4_bitmask(mask); }

}  // namespace lanemath::LANEMATH_LEVEL
