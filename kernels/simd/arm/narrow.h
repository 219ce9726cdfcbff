// The Arm side of ../narrow.h.
//
// The i8mm extension is left out. It multiplies blocks of two rows by two columns, so it needs a
// tile and a packing of its own, and a single row would gain nothing.
#pragma once

#include "kernels/simd/narrow.h"

namespace lanemath::LANEMATH_LEVEL {

inline constexpr bool kMayHaveBf16 = true;
inline constexpr bool kMayHaveInt8 = true;
inline constexpr bool kByteQuadsTakeUnsigned = false;

template <class Narrow>
LANEMATH_INLINE Vec<Narrow, kLanes<float>> truncate_lanes(Ints v) {
  const int16x4_t halves = vmovn_s32(v);
  if constexpr (sizeof(Narrow) == 2) {
    return halves;
  } else {
    const int8x8_t bytes = vmovn_s16(vcombine_s16(halves, halves));
    return bit_cast<Vec<Narrow, kLanes<float>>>(bit_cast<int32x2_t>(bytes)[0]);
  }
}

// Two products of bytes fit in 16 bits, since neither side is ever -128.
LANEMATH_INLINE Ints add_plain_products(Factor<float> a, Floats b, Ints sum) {
  const auto x = bit_cast<int8x16_t>(vdupq_n_f32(a.value));
  const auto y = bit_cast<int8x16_t>(b);
  const int16x8_t low = vmull_s8(vget_low_s8(x), vget_low_s8(y));
  return vpadalq_s16(sum, vpaddq_s16(low, vmull_high_s8(x, y)));
}

// For the assembler alone: the compiler keeps to the base architecture. Clang 14 knows neither
// dotprod nor bf16 by name, and heeds a version that has both only beside an extension that it
// knows.
#define LANEMATH_WITH_EXTENSIONS ".arch armv8.6-a+crc\n"

LANEMATH_INLINE Floats add_bf16_pairs(Factor<float> a, Floats b, Floats sum) {
  asm(LANEMATH_WITH_EXTENSIONS "bfdot %0.4s, %1.8h, %2.2h[0]" : "+w"(sum) : "w"(b), "w"(a.value));
  return sum;
}

LANEMATH_INLINE Vec<uint16_t, kLanes<float>> narrow_to_bf16(Floats v) {
  Vec<uint16_t, kLanes<float>> narrow;
  asm(LANEMATH_WITH_EXTENSIONS "bfcvtn %0.4h, %1.4s" : "=w"(narrow) : "w"(v));
  return narrow;
}

LANEMATH_INLINE Ints add_byte_quads(Factor<float> a, Floats b, Ints sum) {
  asm(LANEMATH_WITH_EXTENSIONS "sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sum) : "w"(b), "w"(a.value));
  return sum;
}

}  // namespace lanemath::LANEMATH_LEVEL
