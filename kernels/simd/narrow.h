// Products of narrow numbers, summed in 32-bit lanes.
#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

// Each lane is two int16; gives a0 * b0 + a1 * b1, wrapping.
LANEMATH_INLINE Ints dot_int16_pairs(Ints a, Ints b);

// The rest need an extension. The back end says with kMayHaveBf16 and kMayHaveInt8 whether any CPU
// of the level has it. They are written in assembly, which takes no compiler flag, so the compiler
// cannot use their instructions anywhere else in the level.

// Needs Extensions::bf16. Each lane is two bfloat16; gives sum + a0 * b0 + a1 * b1.
LANEMATH_INLINE Floats add_bf16_pairs(Floats a, Floats b, Floats sum);

// Needs Extensions::bf16. Rounds to the nearest bfloat16.
LANEMATH_INLINE Vec<uint16_t, kLanes<float>> narrow_to_bf16(Floats v);

// Needs Extensions::int8. Each lane is four bytes; gives sum + their products, wrapping. Those of b
// are signed, and so are those of a unless the back end says kByteQuadsTakeUnsigned.
LANEMATH_INLINE Ints add_byte_quads(Ints a, Ints b, Ints sum);

}  // namespace lanemath::LANEMATH_LEVEL

#include LANEMATH_BACK_END(narrow.h)
