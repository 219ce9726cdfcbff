// The loop shapes of an array that is reached through a list of indices.
//
// They work on four lanes at every level. Each entry needs a scalar load of its own whatever the
// width, wider vectors only add shuffles, and the hardware's gather is slower still.
#pragma once

#include "kernels/loops/fold.h"
#include "kernels/simd/across.h"
#include "kernels/simd/memory.h"
#include "kernels/simd/segments.h"

namespace lanemath::LANEMATH_LEVEL {

LANEMATH_INLINE Quad load_quad(const float* from) { return load<float, 4>(from); }

LANEMATH_INLINE Quad gather_quad(const float* dense, const int* index) {
  return Quad{dense[index[0]], dense[index[1]], dense[index[2]], dense[index[3]]};
}

// The sum of values[i] * dense[index[i]].
LANEMATH_INLINE float gather_dot(const float* values, const int* index, const float* dense,
                                 size_t n) {
  const auto products = [=](size_t i) {
    return load_quad(values + i) * gather_quad(dense, index + i);
  };
  float sum = 0;
  size_t i = 0;
  if (n >= 4) {
    Quad sums = products(0);
    for (i = 4; i + 8 <= n; i += 8) {
      sums += products(i) + products(i + 4);
    }
    if (i + 4 <= n) {
      sums += products(i);
      i += 4;
    }
    sum = sum_lanes(sums);
  }
  LANEMATH_UNROLL
  for (size_t k = 0; k < 3; ++k) {
    if (k < n % 4) {
      sum = mul_add(values[i + k], dense[index[i + k]], sum);
    }
  }
  return sum;
}

// The same for any length: a long sum is taken in blocks, so that its error stays small.
LANEMATH_INLINE float long_gather_dot(const float* values, const int* index, const float* dense,
                                      size_t n) {
  return fold_in_blocks(n, 8 * kLongestChain, kAdd, [=](size_t begin, size_t count) {
    return gather_dot(values + begin, index + begin, dense, count);
  });
}

// Calls four(i) for each whole group of four entries, then one(i) for each of the rest.
template <class Four, class One>
[[gnu::flatten]] LANEMATH_INLINE void for_each_quad(size_t n, Four four, One one) {
  size_t i = 0;
  for (; i + 4 <= n; i += 4) {
    four(i);
  }
  LANEMATH_UNROLL
  for (size_t k = 0; k < 3; ++k) {
    if (k < n % 4) {
      one(i + k);
    }
  }
}

// Calls body(i) for each entry, in order.
template <class Body>
[[gnu::flatten]] LANEMATH_INLINE void for_each_entry(size_t n, Body body) {
  const auto four = [=](size_t i) {
    body(i);
    body(i + 1);
    body(i + 2);
    body(i + 3);
  };
  for_each_quad(n, four, body);
}

// values[i] = keep * values[i] + a * dense[index[i]]
LANEMATH_INLINE void gather_update(float keep, float* values, float a, const int* index,
                                   const float* dense, size_t n) {
  const auto four = [=](size_t i) {
    store(keep * load_quad(values + i) + a * gather_quad(dense, index + i), values + i);
  };
  for_each_quad(n, four, [=](size_t i) { values[i] = keep * values[i] + a * dense[index[i]]; });
}

// dense[index[i]] += a * values[i], one entry after another, so that a repeated index counts.
LANEMATH_INLINE void scatter_add(float a, const float* values, const int* index, float* dense,
                                 size_t n) {
  const auto four = [=](size_t i) {
    const Quad terms = a * load_quad(values + i);
    LANEMATH_UNROLL
    for (size_t k = 0; k < 4; ++k) {
      dense[index[i + k]] += terms[k];
    }
  };
  for_each_quad(n, four, [=](size_t i) { dense[index[i]] += a * values[i]; });
}

}  // namespace lanemath::LANEMATH_LEVEL
