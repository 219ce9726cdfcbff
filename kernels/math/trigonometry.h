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

// x / 2 pi, less a whole number, for any x that came from a float. The factor is cut into pieces of
// 28 bits, so that each product is exact and can lose its whole part without an error.
LANEMATH_INLINE Doubles turns_of(Doubles x) {
  const auto part = [x](double piece) { return x * piece - nearest_whole(x * piece); };
  Doubles turns = part(0x1.45f3068p-3) + x * 0x1.727220a94fe14p-29;
  constexpr double kNeedsMorePieces = 0x1p12;
  const auto is_large = abs(x) >= kNeedsMorePieces;
  if (any(is_large)) {
    constexpr double kPieces[] = {0x1.45f3068p-3,  0x1.727220ap-29,  0x1.29fc274p-58,
                                  0x1.7d1f534p-86, 0x1.bb81b68p-115, 0x1.14acc9ep-141,
                                  0x1.0e4107p-172};
    Doubles exact{};
    for (const double piece : kPieces) {
      exact += part(piece);
      exact -= nearest_whole(exact);
    }
    turns = is_large ? exact : turns;
  }
  return turns;
}

// For |turns| < 1.5.
LANEMATH_INLINE Doubles sine_of_turns(Doubles turns) {
  constexpr double kNoFraction = FloatTraits<double>::kNoFraction;
  const Doubles halves = (turns + turns) + kNoFraction;
  const Doubles r = (turns - 0.5 * (halves - kNoFraction)) * 6.283185307179586;
  const Doubles sine = r * polynomial(r * r, 1.0, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880,
                                      -1.0 / 39916800, 1.0 / 6227020800);
  return flip_sign(sine, bit_cast<Doubles>(bit_cast<Vec<uint64_t>>(halves) << 63));
}

// Both are within 1 ulp for every x.
LANEMATH_INLINE Floats sin(Floats x) {
  const auto [low, high] = widen(x);
  const Floats sine =
      round_to_floats({sine_of_turns(turns_of(low)), sine_of_turns(turns_of(high))});
  return x == 0.0F ? x : sine;
}

LANEMATH_INLINE Floats cos(Floats x) {
  const auto [low, high] = widen(x);
  return round_to_floats(
      {sine_of_turns(turns_of(low) + 0.25), sine_of_turns(turns_of(high) + 0.25)});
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
