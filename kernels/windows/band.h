// Bands: what lets convolution, pooling and normalization run on plain vector loads.
//
// A band holds stretches of outputs that share a kernel and a window, and whose bases rise. Vectors
// of consecutive pixels cover those bases, and a kernel treats every lane as the base of an output.
// The lanes that are not, at the end of an image's row or between the steps of a stride, are gaps.
// A gap lies between two real bases, so whatever its window reaches is inside the image.
#pragma once

#include "kernels/windows/stretches.h"

namespace lanemath::LANEMATH_LEVEL {

// A band has a slot for each lane of its vectors.
inline constexpr size_t kBandSlots = 1024;
inline constexpr size_t kBandVectors = kBandSlots / kLanes<float>;
inline constexpr size_t kBandStretches = 128;

// `count` outputs from `first`, in every `step`-th slot from `slot`.
struct Stretch {
  size_t first;
  size_t count;
  size_t slot;
  size_t step;
};

struct Band {
  int kernel_at;
  int window_at;
  size_t vectors;
  size_t stretch_count;
  // The last vector is moved back by this many pixels, so that it ends at the last base.
  size_t setback;
  ptrdiff_t at[kBandVectors];  // the base in each vector's first lane
  Stretch stretches[kBandStretches];
};

// Collects stretches into a band, and hands it to the layer when the next one does not fit.
template <class Layer>
class BandBuilder {
 public:
  LANEMATH_INLINE BandBuilder(const WindowTables& tables, const Layer& layer, Band& band)
      : tables_(tables), layer_(layer), band_(band) {}

  LANEMATH_INLINE void add(size_t begin, size_t end) {
    const ptrdiff_t step = ptrdiff_t{tables_.base[begin + 1]} - tables_.base[begin];
    if (tables_.base[end - 1] < tables_.base[begin]) {  // the scan's differences wrapped around
      layer_.loose(begin, end);
      return;
    }
    while (begin < end) {
      size_t count = end - begin;
      if (count * step > kBandSlots) {
        count = kBandSlots / step;
      }
      add_piece(begin, count, step);
      begin += count;
    }
  }

  LANEMATH_INLINE void flush() {
    if (stretch_count_ == 0) {
      return;
    }
    band_.vectors = vectors_;
    band_.stretch_count = stretch_count_;
    band_.setback = covered_ - 1 - last_base_;
    run(layer_, band_);
    vectors_ = 0;
    stretch_count_ = 0;
  }

 private:
  static constexpr ptrdiff_t kWidth = kLanes<float>;

  LANEMATH_INLINE void add_piece(size_t first, size_t count, size_t step) {
    const int kernel_at = entry_or_zero(tables_.kernel_at, first);
    const int window_at = entry_or_zero(tables_.window_at, first);
    const ptrdiff_t base = tables_.base[first];
    if (stretch_count_ == 0 || kernel_at != band_.kernel_at || window_at != band_.window_at ||
        base <= last_base_ || vectors_ * kWidth + count * step > kBandSlots ||
        stretch_count_ == kBandStretches) {
      flush();
      band_.kernel_at = kernel_at;
      band_.window_at = window_at;
      covered_ = base;
    }
    covered_ = max(covered_, base);
    band_.stretches[stretch_count_++] = {first, count, vectors_ * kWidth - (covered_ - base), step};
    last_base_ = tables_.base[first + count - 1];
    for (; covered_ <= last_base_; covered_ += kWidth) {
      band_.at[vectors_++] = covered_;
    }
  }

  [[gnu::noinline]] static void run(const Layer& layer, Band& band) {
    const ptrdiff_t first_base = band.at[0];
    ptrdiff_t& last_at = band.at[band.vectors - 1];
    last_at -= static_cast<ptrdiff_t>(band.setback);
    if (last_at >= first_base && layer.band(band)) {
      return;
    }
    for (size_t s = 0; s < band.stretch_count; ++s) {
      layer.loose(band.stretches[s].first, band.stretches[s].first + band.stretches[s].count);
    }
  }

  const WindowTables tables_;
  const Layer& layer_;
  Band& band_;
  size_t vectors_ = 0;
  size_t stretch_count_ = 0;
  ptrdiff_t last_base_ = 0;
  ptrdiff_t covered_ = 0;  // the pixel after the last vector
};

// Gives each output to the layer once: through layer.band(band), which may decline by returning
// false before it has written anything, or else through layer.loose(begin, end).
template <class Layer>
[[gnu::flatten]] void run_layer(const WindowTables& tables, const Layer& layer) {
  Band band;
  BandBuilder builder(tables, layer, band);
  find_stretches(
      tables, [&](size_t begin, size_t end) { builder.add(begin, end); },
      [&](size_t begin, size_t end) { layer.loose(begin, end); });
  builder.flush();
}

}  // namespace lanemath::LANEMATH_LEVEL
