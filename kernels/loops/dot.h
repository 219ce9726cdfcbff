// Dot products, for the kernels that build on them.
#pragma once

#include "kernels/loops/fold.h"
#include "kernels/simd/widen.h"

namespace lanemath::LANEMATH_LEVEL {

// Two loads a step leave time for the multiply-adds of four accumulators. Processors follow two
// plain streams by themselves, and software prefetch only slows some of them down.
template <class T>
[[gnu::flatten, gnu::noinline]] T dot(const T* x, const T* y, size_t n) {
  return fold<T, 4>(n, x, kAdd,
                    [=](Vec<T> sum, auto at) { return mul_add(at.load(x), at.load(y), sum); });
}

// No product of two floats overflows a double, or is even rounded.
inline double dot_in_double(const float* x, const float* y, size_t n) {
  Doubles low{};
  Doubles high{};
  for_each_vector<float>(n, [&](auto at) {
    const Widened a = widen(at.load(x));
    const Widened b = widen(at.load(y));
    low += a.low * b.low;
    high += a.high * b.high;
  });
  return sum_lanes(low + high);
}

}  // namespace lanemath::LANEMATH_LEVEL
