// The exponential, and the functions that follow from it.
//
// Each writes e^x as 2^n * e^r, with n whole and |r| <= ln(2) / 2, and takes e^r from a polynomial
// fitted for the least relative error. None branches, and each gives NaN for NaN. The errors hold
// when rounding is to nearest, wherever the result is a normal number.
#pragma once

#include "kernels/math/format.h"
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
  using F = Format<LaneOf<V>>;
  const V rounder = offset + (F::kNoFraction + F::kBias);
  const V sum = mul_add(x, broadcast(factor), rounder);
  return {sum - rounder, bit_cast<V>(bit_cast<Vec<typename F::Bits>>(sum) << F::kFractionBits)};
}

// x + n ln 2, without the rounding error of the product.
template <class V>
LANEMATH_INLINE V add_ln2_times(V n, V x) {
  using F = Format<LaneOf<V>>;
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

LANEMATH_INLINE Floats expm1_reduced(Floats r) { return mul_add(exp_curvature(r), r * r, r); }

// e^x * 2^offset within 1.5 ulps, in float or double, for a whole offset and a result below 2^127.
// A result below the normal numbers may be 0, and is for x = -infinity.
template <class V>
LANEMATH_INLINE V scaled_exp(V x, V offset = V{}) {
  using T = LaneOf<V>;
  x = max((offset + T{Format<T>::kBias}) * -kLn2<T>, x);
  const auto [n, power] = nearest_power_of_two(x, kLog2E<T>, offset);
  return exp_reduced(add_ln2_times(-n, x)) * power;
}

LANEMATH_INLINE Floats clamp(Floats x, float least, float most) {
  return min(broadcast(most), max(broadcast(least), x));
}

// Within 1.5 ulps for every x, denormal results included.
LANEMATH_INLINE Floats exp(Floats x) {
  // 2^n may not be a float, so it is applied in two steps.
  const Floats offset = x < 0.0F ? broadcast(64.0F) : broadcast(-64.0F);
  return scaled_exp(clamp(x, -105, 89), offset) * power_of_two(-offset);
}

// e^x - 1, within 2.5 ulps for every x.
LANEMATH_INLINE Floats expm1(Floats x) {
  x = clamp(x, -20, 89);
  const auto [n, half_power] = nearest_power_of_two(x, kLog2E<float>, broadcast(-1.0F));
  return 2.0F * mul_add(half_power, expm1_reduced(add_ln2_times(-n, x)), half_power - 0.5F);
}

// 1 / (1 + e^-x), within 4 ulps for every x.
LANEMATH_INLINE Floats sigmoid(Floats x) {
  x = clamp(x, -88.7F, 20);
  const auto [minus_n, inverse_power] = nearest_power_of_two(x, -kLog2E<float>);
  // One degree less than exp_reduced(), which the 4 ulps allow.
  const Floats e = polynomial(add_ln2_times(minus_n, x), 1.0F, 0.999999702F, 0.499991506F,
                              0.166676491F, 0.041897852F, 0.00828958768F);
  return e / (e + inverse_power);
}

// Within 4 ulps for every x.
LANEMATH_INLINE Floats tanh(Floats x) {
  const Floats twice = min(broadcast(20.0F), abs(x + x));
  const auto [n, power] = nearest_power_of_two(twice, kLog2E<float>);
  // ln 2 in one part will do: where n is large, the result hardly depends on r.
  const Floats r = mul_add(n, broadcast(-kLn2<float>), twice);
  const Floats exp_minus_one = mul_add(power, expm1_reduced(r), power - 1.0F);
  return flip_sign(exp_minus_one / (exp_minus_one + 2.0F), x);
}

// ln(1 + e^x), within 4 ulps for every x.
LANEMATH_INLINE Floats softplus(Floats x) {
  // It is max(x, 0) + ln(1 + t), with t from 0 to 1. The polynomial is ln(1 + t) / t.
  const Floats t = scaled_exp(-abs(x));
  const Floats ratio =
      polynomial(t, 1.0F, -0.499999315F, 0.333304644F, -0.24958019F, 0.196921021F, -0.153448805F,
                 0.106611282F, -0.057457231F, 0.0200862419F, -0.00329046859F);
  return mul_add(t, ratio, max(Floats{}, x));
}

}  // namespace lanemath::LANEMATH_LEVEL
