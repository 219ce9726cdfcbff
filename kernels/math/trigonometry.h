// Sine, cosine and arctangent. Each gives NaN for NaN, and a lane's bits depend on that lane alone.
#pragma once

#include "kernels/math/float_traits.h"
#include "kernels/math/polynomial.h"
#include "kernels/simd/across.h"
#include "kernels/simd/widen.h"

namespace lanemath::LANEMATH_LEVEL {

// The nearest whole number, ties to even, for every x.
template <class V>
LANEMATH_INLINE V nearest_whole(V x) {
  constexpr LaneOf<V> kAllWhole = FloatTraits<LaneOf<V>>::kNoFraction / 3 * 2;
  const V magnitude = abs(x);
  return magnitude < kAllWhole ? flip_sign((magnitude + kAllWhole) - kAllWhole, x) : x;
}

// An angle as whole half turns, and the turns that are left. Those keep their digits near a zero.
struct Angle {
  Doubles halves;
  Doubles turns;

  // The piece of 1 / 2 pi has 28 bits, so its product with a float is exact, and can lose its whole
  // part without an error.
  LANEMATH_INLINE void add(Doubles x, double piece) {
    turns += x * piece - nearest_whole(x * piece);
    const Doubles more = nearest_whole(turns + turns);
    turns -= 0.5 * more;
    halves += more;
  }
};

// `shift` and x radians, for any x that came from a float.
LANEMATH_INLINE Angle turned(Angle shift, Doubles x) {
  constexpr double kPieces[] = {0x1.45f3068p-3,  0x1.727220ap-29,  0x1.29fc274p-58,
                                0x1.7d1f534p-86, 0x1.bb81b68p-115, 0x1.14acc9ep-141,
                                0x1.0e4107p-172};
  constexpr double kAfterFirstPiece = 0x1.727220a94fe14p-29;
  constexpr double kNeedsEveryPiece = 0x1p12;
  Angle angle = shift;
  angle.add(x, kPieces[0]);
  angle.turns += x * kAfterFirstPiece;
  const auto is_large = abs(x) >= kNeedsEveryPiece;
  if (any(is_large)) {
    Angle exact = shift;
    for (const double piece : kPieces) {
      exact.add(x, piece);
    }
    angle = {is_large ? exact.halves : angle.halves, is_large ? exact.turns : angle.turns};
  }
  return angle;
}

LANEMATH_INLINE Angle angle_of_turns(double turns) { return {Doubles{}, Doubles{} + turns}; }

LANEMATH_INLINE Doubles sine_of(Angle angle) {
  const Doubles r = angle.turns * 6.283185307179586;
  const Doubles sine = r * polynomial(r * r, 1.0, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880,
                                      -1.0 / 39916800, 1.0 / 6227020800);
  const auto is_odd = bit_cast<Vec<uint64_t>>(angle.halves + FloatTraits<double>::kNoFraction)
                      << 63;
  return flip_sign(sine, bit_cast<Doubles>(is_odd));
}

LANEMATH_INLINE Doubles shifted_sine(Doubles x, double turns) {
  return sine_of(turned(angle_of_turns(turns), x));
}

// Both are within 1 ulp for every x.
LANEMATH_INLINE Floats sin(Floats x) {
  const auto [low, high] = widen(x);
  return x == 0.0F ? x : round_to_floats({shifted_sine(low, 0), shifted_sine(high, 0)});
}

LANEMATH_INLINE Floats cos(Floats x) {
  const auto [low, high] = widen(x);
  return round_to_floats({shifted_sine(low, 0.25), shifted_sine(high, 0.25)});
}

// Within 3 ulps for every x.
LANEMATH_INLINE Floats atan(Floats x) {
  // The angle is measured from the nearest of 0, pi / 4 and pi / 2.
  constexpr float kTanOfOneEighth = 0.41421356F;
  constexpr float kQuarterPi = 0.78539816F;
  const Floats one = broadcast(1.0F);
  const Floats a = abs(x);
  const auto is_middle = a > kTanOfOneEighth;
  const auto is_steep = a > 1 / kTanOfOneEighth;
  const Floats rise = is_middle ? a - one : a;
  const Floats run = is_middle ? a + one : one;
  const Floats base = is_middle ? broadcast(kQuarterPi) : Floats{};
  const Floats r = (is_steep ? -one : rise) / (is_steep ? a : run);
  const Floats z = r * r;
  const Floats curvature = polynomial(z, -0.333329558F, 0.199779153F, -0.138797298F, 0.0805989504F);
  return flip_sign((is_steep ? base + base : base) + mul_add(r * z, curvature, r), x);
}

}  // namespace lanemath::LANEMATH_LEVEL
