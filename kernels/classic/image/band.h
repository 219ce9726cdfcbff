// Bands: what lets a layer run on plain vector loads.
//
// A band is some lines of a lattice. Vectors of consecutive pixels cover its bases, and a kernel
// treats every lane as the base of an output. The lanes that are not, at the end of an image's row
// or between the steps of a stride, are gaps. A gap lies between two real bases, so whatever its
// window reaches is inside the image.
#pragma once

#include "kernels/classic/image/lattice.h"
#include "kernels/loops/gather.h"
#include "kernels/simd/shuffle.h"

namespace lanemath::LANEMATH_LEVEL {

inline constexpr size_t kBandSlots = 1024;

struct Band : Lattice {
  // Each lane of the vectors has a slot. Output i of a line has slot line * slot_pitch + i * step.
  size_t slot_pitch;
  size_t slots;  // up to the last output's
  size_t vectors;
  // The last vector is moved back by this many pixels, so that it ends at the last base.
  size_t setback;
  // The base in each vector's first lane. The last is repeated three times, to fill a tile.
  int at[kBandSlots / kLanes<float> + 3];
};

// Sets the members after slot_pitch, which is the pitch or else a whole number of vectors. Returns
// false if the bases span less than a vector, or keep the lattice's distances only by wrapping
// around.
inline bool cover_with_vectors(Band& band, const int* base) {
  constexpr size_t kWidth = kLanes<float>;
  const ptrdiff_t first_base = base[band.first];
  const ptrdiff_t last_base = base[band.end() - 1];
  const size_t span = band.span();
  if (last_base - first_base < ptrdiff_t{kWidth - 1} ||
      static_cast<size_t>(last_base - first_base) != (band.lines - 1) * band.pitch + span - 1) {
    return false;
  }
  band.slots = (band.lines - 1) * band.slot_pitch + span;
  const size_t vectors = (band.slots + kWidth - 1) / kWidth;
  band.vectors = vectors;
  band.setback = vectors * kWidth - band.slots;

  const size_t per_line = band.slot_pitch / kWidth;
  const size_t skipped = band.pitch - band.slot_pitch;
  size_t at = first_base;
  for (size_t v = 0, left = per_line; v + 1 < vectors; ++v, at += kWidth) {
    band.at[v] = static_cast<int>(at);
    if (--left == 0) {
      left = per_line;
      at += skipped;
    }
  }
  store(broadcast<int, 4>(static_cast<int>(last_base - (kWidth - 1))), band.at + vectors - 1);
  return true;
}

// A value for each slot of a band, between two margins.
template <class T>
class BandBuffer {
 public:
  static constexpr size_t kMargin = 256;

  LANEMATH_INLINE T* data() { return storage_ + kMargin; }
  LANEMATH_INLINE Vec<T> get(size_t vector) { return load(data() + vector * kLanes<T>); }
  LANEMATH_INLINE void set(size_t vector, Vec<T> v) { store(v, data() + vector * kLanes<T>); }

  // Moves the last vector's values up to the lanes of their pixels, and zeros the lanes before.
  LANEMATH_INLINE void apply_setback(const Band& band) {
    const size_t last = band.vectors - 1;
    const Vec<T> values = get(last);
    set(last, Vec<T>{});
    store(values, data() + last * kLanes<T> + band.setback);
  }

  LANEMATH_INLINE void undo_setback(const Band& band) {
    const size_t last = band.vectors - 1;
    set(last, load(data() + last * kLanes<T> + band.setback));
  }

 private:
  // The spare vectors let a whole tile be read at the end.
  alignas(kVectorBytes) T storage_[kMargin + kBandSlots + kMargin + 4 * kLanes<T>];
};

// Calls body(a line's first slot, its first output's element of `values`, its width).
template <class Slot, class Value, class Body>
LANEMATH_INLINE void for_each_line(const Band& band, BandBuffer<Slot>& slots, Value* values,
                                   Body body) {
  const Lattice lattice = static_cast<const Lattice&>(band);  // copies, which no store can change
  const size_t slot_pitch = band.slot_pitch;
  for (size_t line = 0; line < lattice.lines; ++line) {
    body(slots.data() + line * slot_pitch, values + lattice.first + line * lattice.period,
         lattice.width);
  }
}

// out[r] = the slot of output r, or out[r] += it. The slots are as the band's vectors left them.
[[gnu::flatten]] inline void collect(const Band& band, BandBuffer<float>& slots, bool add,
                                     float* out) {
  slots.undo_setback(band);
  const auto by_vectors = [&](auto pick) {
    for_each_line(band, slots, out, [=](const float* from, float* to, size_t width) {
      for_each_vector<float>(width, [=](auto at) {
        at.store(add ? at.load(to) + pick(from, at.index) : pick(from, at.index), to);
      });
    });
  };
  const ptrdiff_t step = band.step;
  if (step == 1) {
    by_vectors([](const float* from, size_t i) { return load(from + i); });
  } else if (step == 2) {
    by_vectors([](const float* from, size_t i) {
      return even_lanes(load(from + 2 * i), load(from + 2 * i + kLanes<float>));
    });
  } else {
    for_each_line(band, slots, out, [=](const float* from, float* to, size_t width) {
      for_each_entry(width,
                     [=](size_t i) { to[i] = add ? to[i] + from[i * step] : from[i * step]; });
    });
  }
}

// The slot of output r becomes values[r]. The gaps become 0, as do `margin` slots on each side of
// the band's vectors.
[[gnu::flatten]] inline void spread(const Band& band, const float* values, size_t margin,
                                    BandBuffer<float>& slots) {
  __builtin_memset(slots.data() - margin, 0,
                   (2 * margin + band.vectors * kLanes<float>)*sizeof(float));
  const auto by_vectors = [&](auto place) {
    for_each_line(band, slots, values, [=](float* to, const float* from, size_t width) {
      for_each_vector<float>(width, [=](auto at) { place(at.load(from), to, at.index); });
    });
  };
  const ptrdiff_t step = band.step;
  if (step == 1) {
    by_vectors([](Floats v, float* to, size_t i) { store(v, to + i); });
  } else if (step == 2) {
    by_vectors([](Floats v, float* to, size_t i) {
      const auto [low, high] = split(v);
      store(alternate_with_zeros(low), to + 2 * i);
      store(alternate_with_zeros(high), to + 2 * i + kLanes<float>);
    });
  } else {
    for_each_line(band, slots, values, [=](float* to, const float* from, size_t width) {
      for_each_entry(width, [=](size_t i) { to[i * step] = from[i]; });
    });
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
