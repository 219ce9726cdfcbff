// Products of narrow numbers, summed in 32-bit lanes. The operands are words that hold several such
// numbers, and are only typed as float. Sums of integers wrap.
#pragma once

#include "kernels/simd/factor.h"

namespace lanemath::LANEMATH_LEVEL {

// The low bits of each lane. For bytes, GCC would have convert() take the lanes out one by one.
template <class Narrow>
LANEMATH_INLINE Vec<Narrow, kLanes<float>> truncate_lanes(Ints v);

// sum + the products of each lane's integers, without any extension. They are four signed bytes
// from -127 up if the level kMultipliesBytes, and else two int16.
LANEMATH_INLINE Ints add_plain_products(Factor<float> a, Floats b, Ints sum);

// The rest need an extension. The back end says with kMayHaveBf16 and kMayHaveInt8 whether any CPU
// of the level has it. They are written in assembly, which takes no compiler flag, so the compiler
// cannot use their instructions anywhere else in the level.

// Needs Extensions::bf16. Each lane is two bfloat16; gives sum + a0 * b0 + a1 * b1.
LANEMATH_INLINE Floats add_bf16_pairs(Factor<float> a, Floats b, Floats sum);

// Needs Extensions::bf16. Rounds to the nearest bfloat16.
LANEMATH_INLINE Vec<uint16_t, kLanes<float>> narrow_to_bf16(Floats v);

// Needs Extensions::int8. Each lane is four bytes; gives sum + their products. Those of b are
// signed, and so are those of a unless the back end says kByteQuadsTakeUnsigned.
LANEMATH_INLINE Ints add_byte_quads(Factor<float> a, Floats b, Ints sum);

}  // namespace lanemath::LANEMATH_LEVEL

#include LANEMATH_BACK_END(narrow.h)
