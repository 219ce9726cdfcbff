// Back-propagation through a band, with one store for many taps.
//
// Adding each tap's share to the image in turn would be bound by stores, which straddle cache lines
// and stall the loads of the next tap. So the roles are exchanged: for a group of taps that lie
// close together, each pixel sums the slots that reach it, and is updated once.
#pragma once

#include "kernels/classic/image/sweep.h"

namespace lanemath::LANEMATH_LEVEL {

// How far apart the taps of a group may lie. The slots need so many zeros on each side, and the
// time grows with them.
LANEMATH_INLINE size_t scatter_margin(const Band& band) {
  return min((band.vectors / 2 + 1) * kLanes<float>, BandBuffer<float>::kMargin);
}

// Consecutive taps, of which the first is live and has the lowest offset.
struct TapGroup : Taps {
  ptrdiff_t reach;  // from there to the highest offset
};

LANEMATH_INLINE TapGroup group_from(const Taps& taps, size_t first, ptrdiff_t margin) {
  ptrdiff_t reach = 0;
  size_t end = first + 1;
  for (; end < taps.count; ++end) {
    const ptrdiff_t distance =
        taps.live(end) ? ptrdiff_t{taps.offsets[end]} - taps.offsets[first] : 0;
    if (distance < 0 || distance > margin) {
      break;
    }
    reach = max(reach, distance);
  }
  return {taps.slice(first, end - first), reach};
}

// Vectors of consecutive pixels, which look back at the slots.
template <size_t height>
struct MirrorTile {
  static constexpr size_t kHeight = height;
  const float* slots;
  ptrdiff_t lowest_offset;

  [[nodiscard]] LANEMATH_INLINE Floats read(size_t i, ptrdiff_t offset) const {
    return load(slots + i * kLanes<float> + (lowest_offset - offset));
  }
};

// Calls update(at, sums) for each vector of the n pixels that a group of taps reaches.
template <class Step, class Update>
LANEMATH_INLINE void sum_at_pixels(const Taps& group, const float* slots, size_t n, Step step,
                                   Update update) {
  constexpr size_t kWidth = kLanes<float>;
  size_t j = 0;
  for (; j + 8 * kWidth <= n; j += 8 * kWidth) {
    fold_tile(MirrorTile<8>{slots + j, group.offsets[0]}, group, Floats{}, step,
              [=](size_t i, Floats sums) { update(Whole<float>{j + i * kWidth}, sums); });
  }
  for (; j < n; j += 4 * kWidth) {
    fold_tile(MirrorTile<4>{slots + j, group.offsets[0]}, group, Floats{}, step,
              [=](size_t i, Floats sums) {
                const size_t index = j + i * kWidth;
                if (index + kWidth <= n) {
                  update(Whole<float>{index}, sums);
                } else if (index < n) {
                  update(Part<float>{index, n - index}, sums);
                }
              });
  }
}

// Each pixel folds the slots that reach it: sums = step(sums, slots, t), from 0. Then the vector
// `at`, counted from the pixel `first`, has amount(sums, at, first) subtracted from it.
//
// The slots need scatter_margin() zeros on each side. Subtracting matters where only gaps reach a
// pixel: unless a weight is infinite or NaN, the sum is +0 there, which leaves even -0 as it was.
template <class Step, class Amount>
[[gnu::flatten]] LANEMATH_INLINE void subtract_scattered(const Band& band, const Taps& taps,
                                                         BandBuffer<float>& slots, float* image,
                                                         Step step, Amount amount) {
  const auto margin = static_cast<ptrdiff_t>(scatter_margin(band));
  for (size_t t = 0; t < taps.count;) {
    if (!taps.live(t)) {
      ++t;
      continue;
    }
    const TapGroup group = group_from(taps, t, margin);
    const ptrdiff_t first = ptrdiff_t{band.at[0]} + group.offsets[0];
    float* pixels = image + first;
    sum_at_pixels(
        group, slots.data(), band.slots + group.reach,
        [=](Floats sums, Floats x, size_t i) { return step(sums, x, t + i); },
        [=](auto at, Floats sums) { at.store(at.load(pixels) - amount(sums, at, first), pixels); });
    t += group.count;
  }
}

// Tells whether all that it has seen was finite.
struct FiniteCheck {
  Floats zeros{};

  LANEMATH_INLINE void see(Floats v) { zeros += v * 0; }
  [[nodiscard]] LANEMATH_INLINE bool passed() const { return !any(zeros != 0); }
};

}  // namespace lanemath::LANEMATH_LEVEL
