#include "kernels/arrays/layer_norm.h"

#include "kernels/loops/fold.h"
#include "kernels/loops/map.h"
#include "kernels/simd/across.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// Every level sums in the same order, so that a model gives the same bits on each: element i goes
// to place i modulo kPlaces, and then the places are halved down to one.
constexpr size_t kPlaces = 16;

// step(sum, at) adds the terms at `at` to a vector of places.
template <class Step>
LANEMATH_INLINE float sum_block(size_t begin, size_t end, Step step) {
  constexpr size_t kVectors = kPlaces / kLanes<float>;
  static_assert(kVectors > 0);
  Floats sums[kVectors] = {};
  size_t i = begin;
  for (; i + kPlaces <= end; i += kPlaces) {
    LANEMATH_UNROLL
    for (size_t k = 0; k < kVectors; ++k) {
      sums[k] = step(sums[k], Whole<float>{i + k * kLanes<float>});
    }
  }
  LANEMATH_UNROLL
  for (size_t k = 0; k < kVectors; ++k, i += kLanes<float>) {
    if (i + kLanes<float> <= end) {
      sums[k] = step(sums[k], Whole<float>{i});
    } else if (i < end) {
      sums[k] = step(sums[k], Part<float>{i, end - i});
    }
  }
  LANEMATH_UNROLL
  for (size_t half = kVectors / 2; half > 0; half /= 2) {
    LANEMATH_UNROLL
    for (size_t k = 0; k < half; ++k) {
      sums[k] += sums[k + half];
    }
  }
  return sum_lanes(sums[0]);
}

template <class Step>
LANEMATH_INLINE float sum_in_fixed_order(size_t n, Step step) {
  return fold_in_blocks(n, kLongestChain * kPlaces, kAdd, [=](size_t begin, size_t count) {
    return sum_block(begin, begin + count, step);
  });
}

[[gnu::flatten]] void layer_norm(const float* x, const float* weight, const float* bias, float* y,
                                 size_t n, float epsilon, float origin) {
  const auto count = static_cast<float>(n);

  const float total = sum_in_fixed_order(
      n, [=](Floats sum, auto at) { return sum + at.or_else(at.load(x) - origin, 0); });
  const float mean = total / count;

  // A second pass, because the mean of the squares would cancel when the mean is large.
  const float squares = sum_in_fixed_order(n, [=](Floats sum, auto at) {
    const Floats deviation = at.or_else(at.load(x) - origin - mean, 0);
    return mul_add(deviation, deviation, sum);
  });
  const float scale = 1 / __builtin_sqrtf(squares / count + epsilon);

  for_each_vector<float>(n, [&](auto at) {
    const Floats gain = weight != nullptr ? at.load(weight) : Floats{} + 1;
    const Floats offset = bias != nullptr ? at.load(bias) : Floats{};
    at.store(mul_add((at.load(x) - origin - mean) * scale, gain, offset), y);
  });
}

}  // namespace

template <>
LayerNormKernels table<LayerNormKernels, kLevel>(Extensions /*unused*/) {
  return {.layer_norm = layer_norm};
}

}  // namespace lanemath
