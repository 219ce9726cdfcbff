// The WebAssembly side of ../narrow.h.
#pragma once

#include "kernels/simd/narrow.h"

namespace lanemath::LANEMATH_LEVEL {

// Relaxed SIMD's product of bytes takes only seven bits from one side.
inline constexpr bool kMayHaveBf16 = false;
inline constexpr bool kMayHaveInt8 = false;
inline constexpr bool kByteQuadsTakeUnsigned = false;

template <class Narrow>
LANEMATH_INLINE Vec<Narrow, kLanes<float>> truncate_lanes(Ints v) {
  constexpr int kStep = sizeof(int32_t) / sizeof(Narrow);
  const auto parts = bit_cast<Vec<Narrow>>(v);
  return __builtin_shufflevector(parts, parts, 0, kStep, 2 * kStep, 3 * kStep);
}

LANEMATH_INLINE Ints add_plain_products(Factor<float> a, Floats b, Ints sum) {
  return sum + wasm_i32x4_dot_i16x8(bit_cast<v128_t>(a), bit_cast<v128_t>(b));
}

}  // namespace lanemath::LANEMATH_LEVEL
