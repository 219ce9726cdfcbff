// The exponential, and the functions that follow from it.
//
// Each writes e^x as 2^n * e^r, with n whole and |r| <= ln(2) / 2, and takes e^r from a polynomial
// fitted for the least relative error. None branches, and each gives NaN for NaN. The errors hold
// when rounding is to nearest, wherever the result is a normal number.
#pragma once

#include "kernels/math/float_traits.h"
#include "kernels/math/polynomial.h"
#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

template <class V>
struct PowerOfTwo {
  V exponent;  // n
  V value;     // 2^(n + offset)
};

// For n = x * factor, rounded, and a whole offset. In float, n + offset may run from -127, whose
// value is 0, to 128, whose value is infinite; double is alike.
template <class V>
LANEMATH_INLINE PowerOfTwo<V> nearest_power_of_two(V x, LaneOf<V> factor, V offset = V{}) {
  using F = FloatTraits<LaneOf<V>>;
  const V rounder = offset + (F::kNoFraction + F::kBias);
  const V sum = mul_add(x, broadcast(factor), rounder);
  return {sum - rounder, bit_cast<V>(bit_cast<Vec<typename F::Bits>>(sum) << F::kFractionBits)};
}

// x + n ln 2, without the rounding error of the product.
template <class V>
LANEMATH_INLINE V add_ln2_times(V n, V x) {
  using F = FloatTraits<LaneOf<V>>;
  return mul_add(n, broadcast(F::kLn2Low), mul_add(n, broadcast(F::kLn2High), x));
}

// (e^r - 1 - r) / r^2
LANEMATH_INLINE Floats exp_curvature(Floats r) {
  return polynomial(r, 0.49999997F, 0.166665465F, 0.0416674353F, 0.00836625602F, 0.00138706388F);
}

LANEMATH_INLINE Doubles exp_curvature(Doubles r) {
  return polynomial(r, 0.5000000000000011, 0.1666666666666641, 0.041666666666530044,
                    0.008333333333494591, 0.001388888894366285, 0.00019841269506373017,
                    2.4801493061315177e-05, 2.7557586485754554e-06, 2.763026294241215e-07,
                    2.500004940844613e-08);
}

template <class V>
LANEMATH_INLINE V exp_reduced(V r) {
  const V one = broadcast<LaneOf<V>>(1);
  return mul_add(mul_add(exp_curvature(r), r, one), r, one);
}

// e^x * 2^offset within 1.5 ulps, in float or double, for a whole offset and a result below 2^127.
// A result below the normal numbers may be 0, and is for x = -infinity.
template <class V>
LANEMATH_INLINE V scaled_exp(V x, V offset = V{}) {
  using T = LaneOf<V>;
  x = max((offset + T{FloatTraits<T>::kBias}) * -kLn2<T>, x);
  const auto [n, power] = nearest_power_of_two(x, kLog2E<T>, offset);
  return exp_reduced(add_ln2_times(-n, x)) * power;
}

LANEMATH_INLINE Floats clamp(Floats x, float least, float most) {
  return min(broadcast(most), max(broadcast(least), x));
}

// e^x - 1, within 2.5 ulps for every x.
LANEMATH_INLINE Floats expm1(Floats x) {
  x = clamp(x, -20, 89);
  const auto [n, half_power] = nearest_power_of_two(x, kLog2E<float>, broadcast(-1.0F));
  const Floats r = add_ln2_times(-n, x);
  return 2.0F * mul_add(half_power, mul_add(exp_curvature(r), r * r, r), half_power - 0.5F);
}

// r coth(r / 2), which is the q in e^r = (q + r) / (q - r). A function that has to divide anyway
// gets its exponential from this with half the multiplications.
LANEMATH_INLINE Floats exp_midpoint(Floats r) {
  return polynomial(r * r, 2.0F, 0.166666254F, -0.00276671536F);
}

// 1 / (1 + e^-x), within 4 ulps for every x.
LANEMATH_INLINE Floats sigmoid(Floats x) {
  x = clamp(x, -88.7F, 20);
  const auto [minus_n, inverse_power] = nearest_power_of_two(x, -kLog2E<float>);
  const Floats r = add_ln2_times(minus_n, x);
  const Floats q = exp_midpoint(r);
  return (q + r) / mul_add(inverse_power, q - r, q + r);
}

// Within 4 ulps for every x.
LANEMATH_INLINE Floats tanh(Floats x) {
  const Floats twice = min(broadcast(20.0F), abs(x + x));
  const auto [n, half_power] = nearest_power_of_two(twice, kLog2E<float>, broadcast(-1.0F));
  // ln 2 in one part will do: where n is large, the result hardly depends on r.
  const Floats r = mul_add(n, broadcast(-kLn2<float>), twice);
  const Floats q = exp_midpoint(r);
  // (e^2x - 1) / (e^2x + 1), arranged so that nothing cancels: near 0 it is r / q.
  const Floats growth = half_power - 0.5F;
  return flip_sign(mul_add(growth, q + r, r) / mul_add(growth, q + r, q), x);
}

// ln(1 + e^x), within 4 ulps for every x.
LANEMATH_INLINE Floats softplus(Floats x) {
  // It is max(x, 0) + 2 atanh(w / 2), where w = 2 / (1 + 2 e^|x|) is at most 2/3.
  const Floats magnitude = min(broadcast(88.0F), abs(x));
  const auto [n, twice_power] = nearest_power_of_two(magnitude, kLog2E<float>, broadcast(1.0F));
  const Floats r = add_ln2_times(-n, magnitude);
  const Floats q = exp_midpoint(r);
  const Floats w = 2.0F * (q - r) / mul_add(twice_power, q + r, q - r);
  const Floats z = w * w;
  const Floats curvature =
      polynomial(z, 0.0833330154F, 0.0125067923F, 0.00218739291F, 0.000547396485F);
  return max(Floats{}, x) + mul_add(w * z, curvature, w);
}

}  // namespace lanemath::LANEMATH_LEVEL
