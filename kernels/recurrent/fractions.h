// The gates' functions, with their division left undone. The divider is what limits a cell, so a
// product of two gates divides once.
//
// A gate needs a small absolute error, not a small relative one far out in its tail, which saves a
// few operations over math/exp.h. Both functions are within 2e-7 of the truth, give exactly 1 when
// they saturate, and give NaN for NaN.
#pragma once

#include "kernels/math/exp.h"

namespace lanemath::LANEMATH_LEVEL {

struct Fraction {
  Floats above;
  Floats below;

  [[nodiscard]] LANEMATH_INLINE Floats value() const { return above / below; }
};

LANEMATH_INLINE Fraction operator*(Fraction a, Fraction b) {
  return {a.above * b.above, a.below * b.below};
}

LANEMATH_INLINE Fraction sigmoid_fraction(Floats x) {
  // A closed gate lets 1e-24 through. Any less, and a product of two denominators could overflow.
  x = clamp(x, -55, 20);
  const auto [minus_n, inverse_power] = nearest_power_of_two(x, -kLog2E<float>);
  const Floats r = mul_add(minus_n, broadcast(kLn2<float>), x);
  const Floats q = exp_midpoint(r);
  return {q + r, mul_add(inverse_power, q - r, q + r)};
}

// As tanh() in math/exp.h, with r and q halved, so that x need not be doubled first.
LANEMATH_INLINE Fraction tanh_fraction(Floats x) {
  const Floats magnitude = min(broadcast(10.0F), abs(x));
  const auto [n, half_power] = nearest_power_of_two(magnitude, 2 * kLog2E<float>, broadcast(-1.0F));
  const Floats r = mul_add(n, broadcast(-kLn2<float> / 2), magnitude);
  const Floats q = polynomial(r * r, 1.0F, 0.333332508F, -0.0221337229F);
  const Floats growth = half_power - 0.5F;
  return {flip_sign(mul_add(growth, q + r, r), x), mul_add(growth, q + r, q)};
}

}  // namespace lanemath::LANEMATH_LEVEL
