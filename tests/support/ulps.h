// The exact activations, and the distance from them in units in the last place.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace lanemath::test {

inline double exact_sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
inline double exact_tanh(double x) { return std::tanh(x); }
inline double exact_softplus(double x) {
  return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}

// NaN and infinities must match. Below the normal numbers, anything that small is taken as right.
template <class T, class Exact>
double ulps_off(T got, Exact want) {
  using Limits = std::numeric_limits<T>;
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  if (!std::isfinite(want) || !std::isfinite(got)) {
    return got == want || (std::isnan(got) && std::isnan(want)) ? 0 : kWrong;
  }
  if (std::abs(want) < Limits::min() && std::abs(got) <= Limits::min()) {
    return 0;
  }
  const int exponent = std::max(std::ilogb(want), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(got - want), Limits::digits - 1 - exponent));
}

}  // namespace lanemath::test
