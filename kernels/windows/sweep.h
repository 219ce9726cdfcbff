// The loop shapes that run a window over a band.
#pragma once

#include "kernels/windows/slots.h"

namespace lanemath::LANEMATH_LEVEL {

struct Taps {
  const int* offsets;
  const int* masks;  // null if every tap is live
  size_t count;

  LANEMATH_INLINE bool live(size_t t) const { return masks == nullptr || masks[t] != 0; }
};

// A pooling or normalization window is its size, then its offsets.
LANEMATH_INLINE Taps window_taps(const WindowTables& tables, int window_at) {
  const int* window = tables.windows + window_at;
  return {window + 1, nullptr, static_cast<size_t>(window[0])};
}

// fold_taps() for `height` vectors from `first`. Those past the band's end repeat its last one.
template <size_t height, class State, class Step, class Finish>
LANEMATH_INLINE void fold_tile(const Band& band, size_t first, Taps taps, const float* image,
                               State start, Step step, Finish finish) {
  const float* pixels[height];
  State states[height];
  LANEMATH_UNROLL
  for (size_t i = 0; i < height; ++i) {
    pixels[i] = image + band.at[min(first + i, band.vectors - 1)];
    states[i] = start;
  }
  for (size_t t = 0; t < taps.count; ++t) {
    if (taps.live(t)) {
      LANEMATH_UNROLL
      for (size_t i = 0; i < height; ++i) {
        states[i] = step(states[i], load(pixels[i] + taps.offsets[t]), t);
      }
    }
  }
  LANEMATH_UNROLL
  for (size_t i = 0; i < height; ++i) {
    finish(first + i, states[i]);
  }
}

// For each vector v of the band: state = step(state, pixels, t) for each live tap t in order, from
// `start`, then finish(v, state). Up to three vectors past the band's last are finished too.
template <size_t tallest = 4, class State, class Step, class Finish>
[[gnu::flatten]] LANEMATH_INLINE void fold_taps(const Band& band, Taps taps, const float* image,
                                                State start, Step step, Finish finish) {
  size_t v = 0;
  if constexpr (tallest > 4) {
    for (; v + tallest - 4 < band.vectors; v += tallest) {
      fold_tile<tallest>(band, v, taps, image, start, step, finish);
    }
  }
  for (; v < band.vectors; v += 4) {
    fold_tile<4>(band, v, taps, image, start, step, finish);
  }
}

// pixels[j] += factor(j) * the slot whose base is j. With finite factors, a gap's pixel keeps its
// bits: even -0 does, because what is subtracted from it is +0.
template <class Factor>
[[gnu::flatten]] LANEMATH_INLINE void add_slots(const Band& band, const Slots<float>& slots,
                                                float* pixels, Factor factor) {
  _Pragma("GCC unroll 4") for (size_t v = 0; v < band.vectors; ++v) {
    const ptrdiff_t j = band.at[v];
    store(load(pixels + j) - mul_add(-factor(j), slots.get(v), Floats{}), pixels + j);
  }
}

// Tells whether all that it has seen was finite.
struct FiniteCheck {
  Ints failures{};

  LANEMATH_INLINE void see(Floats v) { failures |= v * 0 != 0; }
  [[nodiscard]] LANEMATH_INLINE bool passed() const { return !any(failures); }
};

}  // namespace lanemath::LANEMATH_LEVEL
