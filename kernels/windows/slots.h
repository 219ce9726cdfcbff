// A value for each lane of a band, and the moves between those and an array indexed by output.
#pragma once

#include "kernels/simd/alternate.h"
#include "kernels/windows/band.h"

namespace lanemath::LANEMATH_LEVEL {

template <class T>
struct Slots {
  // The spare vectors let whole ones be moved at the end of the last stretch.
  alignas(kVectorBytes) T lanes[kBandSlots + 2 * kLanes<T>];

  LANEMATH_INLINE Vec<T> get(size_t vector) const { return load(lanes + vector * kLanes<T>); }
  LANEMATH_INLINE void set(size_t vector, Vec<T> v) { store(v, lanes + vector * kLanes<T>); }

  // Moves the lanes of the last vector to where the stretches expect them.
  LANEMATH_INLINE void undo_setback(const Band& band) {
    set(band.vectors - 1, load(lanes + (band.vectors - 1) * kLanes<T> + band.setback));
  }
};

// out[r] = the slot of output r, or out[r] += it.
inline void collect(const Band& band, Slots<float>& slots, bool add, float* out) {
  slots.undo_setback(band);
  for (size_t s = 0; s < band.stretch_count; ++s) {
    const Stretch stretch = band.stretches[s];
    const float* from = slots.lanes + stretch.slot;
    float* to = out + stretch.first;
    const auto put = [=](auto at, Floats v) { at.store(add ? at.load(to) + v : v, to); };
    if (stretch.step == 1) {
      for_each_vector<float>(stretch.count, [=](auto at) { put(at, load(from + at.index)); });
    } else if (stretch.step == 2) {
      for_each_vector<float>(stretch.count, [=](auto at) {
        const float* pairs = from + 2 * at.index;
        put(at, even_lanes(load(pairs), load(pairs + kLanes<float>)));
      });
    } else {
      for (size_t i = 0; i < stretch.count; ++i) {
        to[i] = add ? to[i] + from[i * stretch.step] : from[i * stretch.step];
      }
    }
  }
}

// The slot of output r becomes values[r], and the gaps 0.
inline void spread(const Band& band, const float* values, Slots<float>& slots) {
  for (size_t v = 0; v < band.vectors; ++v) {
    slots.set(v, Floats{});
  }
  for (size_t s = 0; s < band.stretch_count; ++s) {
    const Stretch stretch = band.stretches[s];
    const float* from = values + stretch.first;
    float* to = slots.lanes + stretch.slot;
    if (stretch.step == 1) {
      for_each_vector<float>(stretch.count, [=](auto at) { store(at.load(from), to + at.index); });
    } else if (stretch.step == 2) {
      for_each_vector<float>(stretch.count, [=](auto at) {
        const auto [low, high] = split(at.load(from));
        store(alternate_with_zeros(low), to + 2 * at.index);
        store(alternate_with_zeros(high), to + 2 * at.index + kLanes<float>);
      });
    } else {
      for (size_t i = 0; i < stretch.count; ++i) {
        to[i * stretch.step] = from[i];
      }
    }
  }
  const size_t last = band.vectors - 1;
  const Floats lanes = slots.get(last);
  slots.set(last, Floats{});
  store(lanes, slots.lanes + last * kLanes<float> + band.setback);
}

}  // namespace lanemath::LANEMATH_LEVEL
