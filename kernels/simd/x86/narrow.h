// The x86-64 side of ../narrow.h.
#pragma once

#include "kernels/simd/narrow.h"

namespace lanemath::LANEMATH_LEVEL {

inline constexpr bool kMayHaveBf16 = kIsAvx512;
inline constexpr bool kMayHaveInt8 = kIsAvx512;
inline constexpr bool kByteQuadsTakeUnsigned = true;

LANEMATH_INLINE Ints dot_int16_pairs(Ints a, Ints b) {
  using Bits = Vec<long long>;
  return bit_cast<Ints>(LANEMATH_INTRINSIC(madd_epi16)(bit_cast<Bits>(a), bit_cast<Bits>(b)));
}

LANEMATH_INLINE Floats add_bf16_pairs(Floats a, Floats b, Floats sum) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

LANEMATH_INLINE Vec<uint16_t, kLanes<float>> narrow_to_bf16(Floats v) {
  Vec<uint16_t, kLanes<float>> narrow;
  asm("vcvtneps2bf16 %1, %0" : "=v"(narrow) : "v"(v));
  return narrow;
}

LANEMATH_INLINE Ints add_byte_quads(Ints a, Ints b, Ints sum) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

}  // namespace lanemath::LANEMATH_LEVEL
