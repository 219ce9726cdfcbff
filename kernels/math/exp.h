// The exponential, and the functions that follow from it.
#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

// e^x = scale * (1 + fraction). Keeping the 1 apart makes e^x - 1 accurate near 0.
struct ExpParts {
  Floats scale;
  Floats fraction;
};

// For x from -88 to 88.7; from 88.4 up the scale is infinite. A NaN gives a NaN fraction.
LANEMATH_INLINE ExpParts exp_parts(Floats x) {
  constexpr float kLog2E = 1.44269504F;
  constexpr float kLn2High = 0.693359375F;  // few enough bits that n times it is exact
  constexpr float kLn2Low = -2.12194440e-4F;
  const Floats n = round(x * kLog2E);
  const Floats r = mul_add(n, broadcast(-kLn2Low), mul_add(n, broadcast(-kLn2High), x));

  // (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2, fitted for the least relative error of e^r - 1.
  Floats p = broadcast(0.00138825097F);
  p = mul_add(p, r, broadcast(0.00836658012F));
  p = mul_add(p, r, broadcast(0.0416672006F));
  p = mul_add(p, r, broadcast(0.166665435F));
  p = mul_add(p, r, broadcast(0.49999997F));
  return {power_of_two(n), mul_add(p, r * r, r)};
}

// 1 / (1 + e^-x), within 4 ulps wherever the result is a normal float.
LANEMATH_INLINE Floats sigmoid(Floats x) {
  const auto [scale, fraction] = exp_parts(min(broadcast(88.7F), max(broadcast(-20.0F), -x)));
  return 1.0F / mul_add(scale, fraction + 1.0F, broadcast(1.0F));
}

// Within 4 ulps.
LANEMATH_INLINE Floats tanh(Floats x) {
  const Floats magnitude = min(broadcast(10.0F), abs(x));
  const auto [scale, fraction] = exp_parts(magnitude + magnitude);
  const Floats exp_minus_one = mul_add(scale, fraction, scale - 1.0F);
  return flip_sign(exp_minus_one / (exp_minus_one + 2.0F), x);
}

}  // namespace lanemath::LANEMATH_LEVEL
