#include "kernels/arrays/reduce.h"

#include "kernels/loops/dot.h"
#include "kernels/loops/fold.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// Without their signs, floats compare as their bits do, and NaN is then the largest of all.
constexpr auto kLargerMagnitude = [](auto a, auto b) {
  using V = decltype(a);
  if constexpr (std::is_same_v<V, float>) {
    return bit_cast<V>(max(bit_cast<int32_t>(a), bit_cast<int32_t>(b)));
  } else {
    return bit_cast<V>(max(bit_cast<MaskOf<V>>(a), bit_cast<MaskOf<V>>(b)));
  }
};

Floats add_value(Floats sum, Floats v) { return sum + v; }
Floats add_square(Floats sum, Floats v) { return mul_add(v, v, sum); }
Floats add_abs(Floats sum, Floats v) { return sum + abs(v); }
Floats keep_max_abs(Floats largest, Floats v) { return kLargerMagnitude(largest, abs(v)); }

template <Floats (*take)(Floats, Floats), const auto& combine = kAdd>
[[gnu::flatten]] float of_values(const float* x, size_t n) {
  return fold<float, 8>(n, x, combine, [=](Floats sum, auto at) { return take(sum, at.load(x)); });
}

// Only magnitudes count, and mean - x needs no separate load instruction as x - mean would.
template <Floats (*take)(Floats, Floats), const auto& combine = kAdd>
[[gnu::flatten]] float of_deviations(float mean, const float* x, size_t n) {
  return fold<float, 8>(n, x, combine,
                        [=](Floats sum, auto at) { return take(sum, mean - at.load(x)); });
}

// The subtraction is given to the multipliers, since on AMD the sum alone fills the adders.
[[gnu::flatten]] float sum_abs_deviations(float mean, const float* x, size_t n) {
  return fold<float, 8>(n, x, kAdd, [=](Floats sum, auto at) {
    return add_abs(sum, mul_add(broadcast(-1.0F), at.load(x), broadcast(mean)));
  });
}

[[gnu::flatten]] float squared_distance(const float* x, const float* y, size_t n) {
  return fold<float, 4>(
      n, x, kAdd, [=](Floats sum, auto at) { return add_square(sum, at.load(x) - at.load(y)); });
}

}  // namespace

template <>
DotKernels<float> table<DotKernels<float>, kLevel>(Extensions /*unused*/) {
  return {.dot = dot<float>};
}

template <>
DotKernels<double> table<DotKernels<double>, kLevel>(Extensions /*unused*/) {
  return {.dot = dot<double>};
}

template <>
ReduceKernels table<ReduceKernels, kLevel>(Extensions /*unused*/) {
  return {
      .sum = of_values<add_value>,
      .sum_squares = of_values<add_square>,
      .sum_abs = of_values<add_abs>,
      .max_abs = of_values<keep_max_abs, kLargerMagnitude>,
      .sum_squared_deviations = of_deviations<add_square>,
      .sum_abs_deviations = sum_abs_deviations,
      .max_abs_deviation = of_deviations<keep_max_abs, kLargerMagnitude>,
      .squared_distance = squared_distance,
      .dot_in_double = dot_in_double,
  };
}

}  // namespace lanemath
