// Products of narrow numbers, summed in 32-bit lanes.
#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

// Each lane is two int16; gives a0 * b0 + a1 * b1, wrapping.
LANEMATH_INLINE Ints dot_int16_pairs(Ints a, Ints b) {
  using Bits = Vec<long long>;
  return bit_cast<Ints>(LANEMATH_INTRINSIC(madd_epi16)(bit_cast<Bits>(a), bit_cast<Bits>(b)));
}

#ifdef __AVX512F__

// These are extensions, which the CPU may lack. As assembly they need no compiler flag, so the
// compiler cannot use them anywhere else in the level.

// Each lane is two bfloat16; gives sum + a0 * b0 + a1 * b1.
LANEMATH_INLINE Floats add_bf16_pairs(Floats a, Floats b, Floats sum) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

// Rounds to the nearest bfloat16.
LANEMATH_INLINE Vec<uint16_t, kLanes<float>> narrow_to_bf16(Floats v) {
  Vec<uint16_t, kLanes<float>> narrow;
  asm("vcvtneps2bf16 %1, %0" : "=v"(narrow) : "v"(v));
  return narrow;
}

// Each lane is four bytes, unsigned in a and signed in b; gives sum + their products, wrapping.
LANEMATH_INLINE Ints add_byte_quads(Ints a, Ints b, Ints sum) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

#endif

}  // namespace lanemath::LANEMATH_LEVEL
