// Transposes a square of floats or doubles in registers: first within each 16-byte segment, where
// shuffles are cheap, and then the segments.
#pragma once

#include "kernels/simd/segments.h"

namespace lanemath::LANEMATH_LEVEL {

// Lane j of to[i * to_stride] becomes lane i of from[j * from_stride]. The two may be the same.
template <class V>
LANEMATH_INLINE void transpose(const V* from, size_t from_stride, V* to, size_t to_stride) {
  constexpr size_t kSide = kLanesOf<V>;
  constexpr size_t kSegment = kSegmentLanes<LaneOf<V>>;
  constexpr size_t kSegments = kSide / kSegment;
  V square[kSegments][kSegment];
  LANEMATH_UNROLL
  for (size_t b = 0; b < kSegments; ++b) {
    LANEMATH_UNROLL
    for (size_t i = 0; i < kSegment; ++i) {
      square[b][i] = from[(b * kSegment + i) * from_stride];
    }
    transpose_segments(square[b]);
  }
  LANEMATH_UNROLL
  for (size_t i = 0; i < kSegment; ++i) {
    [[maybe_unused]] const auto put = [&](size_t b, VectorPair<V> pair) {
      to[(b * kSegment + i) * to_stride] = pair.first;
      to[(b * kSegment + i + kSide / 2) * to_stride] = pair.second;
    };
    if constexpr (kSegments == 1) {
      to[i * to_stride] = square[0][i];
    } else if constexpr (kSegments == 2) {
      put(0, unzip_segments(square[0][i], square[1][i]));
    } else {
      const auto upper = unzip_segments(square[0][i], square[1][i]);
      const auto lower = unzip_segments(square[2][i], square[3][i]);
      put(0, unzip_segments(upper.first, lower.first));
      put(1, unzip_segments(upper.second, lower.second));
    }
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
