// Batches: outputs that share a kernel and a window, but whose bases lie too far apart for a band.
// The border columns of a padded image are the usual case. Each pixel needs a load of its own, but
// the offsets, the masks and the weights are read once for all.
#pragma once

#include "kernels/loops/gather.h"

namespace lanemath::LANEMATH_LEVEL {

struct Outputs {
  size_t first;
  size_t count;
  size_t stride;

  LANEMATH_INLINE size_t operator[](size_t i) const { return first + i * stride; }

  // All but the first n.
  [[nodiscard]] LANEMATH_INLINE Outputs after(size_t n) const {
    return {first + n * stride, count - n, stride};
  }
};

inline constexpr size_t kBatchSize = 64;
inline constexpr size_t kBatchTile = 8;

// A value for each output of a batch, and room to fill the last tile.
template <class T>
using BatchValues = T[kBatchSize + kBatchTile];

struct Batch : Outputs {
  BatchValues<int> base;  // the last is repeated
};

// packed[i] = values[outputs[i]], followed by a tile of `fill`.
template <class T>
LANEMATH_INLINE void spread(const Outputs& outputs, const T* values, T fill, T* packed) {
  for_each_entry(outputs.count, [=](size_t i) { packed[i] = values[outputs[i]]; });
  store(broadcast<T, kBatchTile>(fill), packed + outputs.count);
}

// out[outputs[i]] = results[i], or += it.
LANEMATH_INLINE void collect(const Outputs& outputs, const float* results, bool add, float* out) {
  for_each_entry(outputs.count, [=](size_t i) {
    out[outputs[i]] = add ? out[outputs[i]] + results[i] : results[i];
  });
}

}  // namespace lanemath::LANEMATH_LEVEL
