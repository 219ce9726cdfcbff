// Lane-by-lane operations that the operators lack.
#pragma once

#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL {

// The back end overloads the next three for Floats, Doubles and Quad where it has instructions, and
// mul_add() for float and double too.

// a * b + c, rounded once where the level has FMA. The compiler never fuses by itself here, so an
// expression gives the same bits in every loop that it appears in.
template <class V>
LANEMATH_INLINE V mul_add(V a, V b, V c) {
  return a * b + c;
}

// For scalars and vectors. Both give b if either argument is NaN, so min(limit, x) keeps a NaN x.
template <class V>
LANEMATH_INLINE constexpr V min(V a, V b) {
  return a < b ? a : b;
}

template <class V>
LANEMATH_INLINE constexpr V max(V a, V b) {
  return a > b ? a : b;
}

// The sign bit of each lane, as an integer.
template <class V>
LANEMATH_INLINE MaskOf<V> sign_bits(V v) {
  return bit_cast<MaskOf<V>>(v) & bit_cast<MaskOf<V>>(-V{});
}

// v, negated in the lanes where `sign` has its sign bit set.
template <class V>
LANEMATH_INLINE V flip_sign(V v, V sign) {
  return bit_cast<V>(bit_cast<MaskOf<V>>(v) ^ sign_bits(sign));
}

template <class V>
LANEMATH_INLINE V abs(V v) {
  return bit_cast<V>(bit_cast<MaskOf<V>>(v) & ~bit_cast<MaskOf<V>>(-V{}));
}

// Also for Quad.
LANEMATH_INLINE Floats sqrt(Floats v);
LANEMATH_INLINE Doubles sqrt(Doubles v);

// The nearest whole number, for |v| < 2^22. A level may follow the caller's rounding mode.
LANEMATH_INLINE Floats round(Floats v);

}  // namespace lanemath::LANEMATH_LEVEL

#include LANEMATH_BACK_END(arithmetic.h)
