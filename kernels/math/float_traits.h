// What the math functions need to know about float and double.
#pragma once

#include <cstdint>

namespace lanemath::LANEMATH_LEVEL {

template <class T>
struct FloatTraits;

template <>
struct FloatTraits<float> {
  using Bits = uint32_t;
  static constexpr int kFractionBits = 23;
  static constexpr int kBias = 127;
  // A sum with this has no fraction, and holds the other term, rounded, in its low bits.
  static constexpr float kNoFraction = 0x1.8p23F;
  // ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
  static constexpr float kLn2High = 0x1.63p-1F;
  static constexpr float kLn2Low = -2.12194440e-4F;
};

template <>
struct FloatTraits<double> {
  using Bits = uint64_t;
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;
  static constexpr double kNoFraction = 0x1.8p52;
  static constexpr double kLn2High = 0x1.62e42ffp-1;
  static constexpr double kLn2Low = -4.2009150726810846e-11;
};

template <class T>
inline constexpr T kLn2 = FloatTraits<T>::kLn2High + FloatTraits<T>::kLn2Low;

template <class T>
inline constexpr T kLog2E = static_cast<T>(1.4426950408889634);

template <class T>
inline constexpr T kInfinity = static_cast<T>(__builtin_inf());

}  // namespace lanemath::LANEMATH_LEVEL
