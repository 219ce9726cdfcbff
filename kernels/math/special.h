// Functions over their whole range, with the special values that IEEE 754 gives them. Denormal
// arguments count as zero.
#pragma once

#include "kernels/math/log.h"
#include "kernels/math/trigonometry.h"

namespace lanemath::LANEMATH_LEVEL {

template <class T>
inline constexpr T kNan = static_cast<T>(__builtin_nan(""));

// Within 1.5 ulps, in float or double.
template <class V>
LANEMATH_INLINE V exp(V x) {
  using T = LaneOf<V>;
  constexpr T kOverflows = (FloatTraits<T>::kBias + T{1.5}) * kLn2<T>;
  // The last factor of 2 comes afterwards, so that the largest results do not overflow early.
  const auto is_positive = x > T{0};
  const V part = scaled_exp(min(broadcast(kOverflows), x), is_positive ? broadcast(T{-1}) : V{});
  return is_positive ? part + part : part;
}

// Within 1.5 ulps, in float or double.
template <class V>
LANEMATH_INLINE V log(V x) {
  using T = LaneOf<V>;
  const V ordinary = x < kInfinity<T> ? scaled_log(x) : x;
  const V other = x == T{0} ? broadcast(-kInfinity<T>) : broadcast(kNan<T>);
  return x > T{0} ? ordinary : other;
}

// Within 2 ulps.
LANEMATH_INLINE Floats erf(Floats x) {
  const Floats a = min(broadcast(4.0F), abs(x));
  const Floats excess = polynomial(a * a, 0.128379166F, -0.37612626F, 0.112836003F, -0.0268544443F,
                                   0.00518953521F, -0.00080208393F, 7.88911348e-05F);
  const Floats log_of_rest =
      polynomial(a - 1.0F, -1.84960556F, -2.63896561F, -0.843135297F, -0.0414247885F,
                 0.00974974409F, -0.00171388523F, 0.000154285444F);
  return flip_sign(a < 1.0F ? mul_add(a, excess, a) : 1.0F - scaled_exp(log_of_rest), x);
}

// Its error in ulps is about that many times |y ln x|.
LANEMATH_INLINE Doubles power_of_magnitude(Doubles x, Doubles y) { return exp(y * log(abs(x))); }

// Within 1 ulp, since the logarithm is taken in double.
LANEMATH_INLINE Floats power_of_magnitude(Floats x, Floats y) {
  const Widened bases = widen(x);
  const Widened exponents = widen(y);
  return round_to_floats({power_of_magnitude(bases.low, exponents.low),
                          power_of_magnitude(bases.high, exponents.high)});
}

template <class V>
LANEMATH_INLINE V pow(V x, V y) {
  using T = LaneOf<V>;
  const V half = y * T{0.5};
  const V one = broadcast(T{1});
  const auto is_whole = nearest_whole(y) == y;
  const auto is_one = (y == T{0}) | (x == one) | ((x == -one) & is_whole);
  const auto is_complex = (x < T{0}) & (x > -kInfinity<T>)&~is_whole;
  V power = is_one ? one : power_of_magnitude(x, y);
  power = is_complex ? broadcast(kNan<T>) : power;
  return (is_whole & (nearest_whole(half) != half)) ? flip_sign(power, x) : power;
}

}  // namespace lanemath::LANEMATH_LEVEL
