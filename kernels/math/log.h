// The natural logarithm, in float and double.
//
// With x = 2^n * (1 + f), and 1 + f between the square roots of 1/2 and 2, ln(1 + f) is
// 2 atanh(s) for s = f / (2 + f): an odd function of a small argument.
#pragma once

#include "kernels/math/exp.h"

namespace lanemath::LANEMATH_LEVEL {

// (2 atanh(s) - 2 s) / s^3, as a function of z = s^2.
LANEMATH_INLINE Floats atanh_curvature(Floats z) {
  return polynomial(z, 0.666667759F, 0.399775833F, 0.298708081F);
}

LANEMATH_INLINE Doubles atanh_curvature(Doubles z) {
  return polynomial(z, 0.6666666666666734, 0.3999999999941432, 0.2857142874247513,
                    0.2222219856346318, 0.18183564867685317, 0.1531403581215168,
                    0.14796105650580413);
}

// ln(x * 2^offset) within 1.5 ulps, for a positive normal x and a whole offset. NaN gives a number.
template <class V>
LANEMATH_INLINE V scaled_log(V x, V offset = V{}) {
  using T = LaneOf<V>;
  using F = FloatTraits<T>;
  using Bits = typename F::Bits;
  constexpr Bits kOne = __builtin_bit_cast(Bits, T{1});
  constexpr Bits kRootOfHalf = __builtin_bit_cast(Bits, static_cast<T>(0.7071067811865476));
  constexpr Bits kFraction = (Bits{1} << F::kFractionBits) - 1;

  // The sum carries into the exponent just where the fraction reaches the root of 2.
  const auto bits = bit_cast<Vec<Bits>>(x) + (kOne - kRootOfHalf);
  const V biased = bit_cast<V>((bits >> F::kFractionBits) | bit_cast<Bits>(F::kNoFraction));
  const V n = biased - (F::kNoFraction + F::kBias - offset);
  const V f = bit_cast<V>((bits & kFraction) + kRootOfHalf) - 1;

  // 2 s = f - s f, which leaves the rounding of s in the smaller term.
  const V s = f / (f + 2);
  const V z = s * s;
  const V small = mul_add(s, mul_add(z, atanh_curvature(z), -f), n * F::kLn2Low);
  return mul_add(n, broadcast(F::kLn2High), f + small);
}

}  // namespace lanemath::LANEMATH_LEVEL
