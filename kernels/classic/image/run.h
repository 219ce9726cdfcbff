// A convolution along its taps, for the outputs that have no neighbours with the same kernel.
#pragma once

#include "kernels/classic/image/sweep.h"

namespace lanemath::LANEMATH_LEVEL {

// The taps of an output, and where its weights are, counted from the start of its kernel.
struct Run : Taps {
  ptrdiff_t skip;
  ptrdiff_t bias;
};

LANEMATH_INLINE Run run_of(const WindowTables& tables, size_t output) {
  const int run_at = entry_or_zero(tables.window_at, output);
  const int* run = tables.windows + run_at;
  const auto count = static_cast<size_t>(run[1]);
  return {{run + 2, run_at != 0 ? run + 2 + count : nullptr, count}, run[0], tables.windows[1]};
}

// Calls body(t, its offset) for each live tap of a run that has masks.
template <class Body>
LANEMATH_INLINE void for_each_live(const Taps& taps, Body body) {
  for_each_entry(taps.count, [&](size_t t) {
    if (taps.masks[t] != 0) {
      body(t, taps.offsets[t]);
    }
  });
}

// The sum of weights[t] * pixels[offset of t].
LANEMATH_INLINE float dot_taps(const Taps& taps, const float* weights, const float* pixels) {
  if (taps.masks == nullptr) {
    return gather_dot(weights, taps.offsets, pixels, taps.count);
  }
  // The two sums take turns.
  float older = 0;
  float newer = 0;
  for_each_live(taps, [&](size_t t, int offset) {
    const float sum = mul_add(weights[t], pixels[offset], older);
    older = newer;
    newer = sum;
  });
  return older + newer;
}

// pixels[offset of t] += a * weights[t]
LANEMATH_INLINE void add_to_pixels(const Taps& taps, float a, const float* weights, float* pixels) {
  if (taps.masks == nullptr) {
    scatter_add(a, weights, taps.offsets, pixels, taps.count);
  } else {
    for_each_live(taps, [=](size_t t, int offset) { pixels[offset] += a * weights[t]; });
  }
}

// weights[t] += a * pixels[offset of t]
LANEMATH_INLINE void add_to_weights(const Taps& taps, float a, const float* pixels,
                                    float* weights) {
  if (taps.masks == nullptr) {
    gather_update(1, weights, a, taps.offsets, pixels, taps.count);
  } else {
    for_each_live(taps, [=](size_t t, int offset) { weights[t] += a * pixels[offset]; });
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
