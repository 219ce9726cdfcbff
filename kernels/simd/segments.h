// The 16-byte segments of a vector, within which shuffles are cheap at every level. A segment of
// floats is a Quad.
#pragma once

#include "kernels/simd/arithmetic.h"
#include "kernels/simd/memory.h"

namespace lanemath::LANEMATH_LEVEL {

template <class T>
inline constexpr size_t kSegmentLanes = 16 / sizeof(T);

inline constexpr size_t kQuads = kLanes<float> / 4;

template <class V>
struct VectorPair {
  V first;
  V second;
};

// The vector whose segment s is read from address_of(s).
template <class T, class AddressOf>
LANEMATH_INLINE Vec<T> load_segments(AddressOf address_of);

LANEMATH_INLINE Floats join_quads(const Quad (&quads)[kQuads]);

LANEMATH_INLINE void transpose_quads(Quad (&rows)[4]);

// In each segment, a0 b0 a1 b1...: the first half of that goes to `low`, the rest to `high`.
template <class V>
LANEMATH_INLINE void interleave_segments(V a, V b, V& low, V& high);

// The even segments of a and then b, and their odd segments.
template <class V>
LANEMATH_INLINE VectorPair<V> unzip_segments(V a, V b);

// Transposes the square that the rows' first segments form, and likewise for the other segments.
template <class V, size_t n>
LANEMATH_INLINE void transpose_segments(V (&rows)[n]) {
  static_assert(n == kSegmentLanes<LaneOf<V>>);
  LANEMATH_UNROLL
  for (int round = 0; round < __builtin_ctz(n); ++round) {
    V mixed[n];
    LANEMATH_UNROLL
    for (size_t i = 0; i < n / 2; ++i) {
      interleave_segments(rows[i], rows[i + n / 2], mixed[2 * i], mixed[2 * i + 1]);
    }
    LANEMATH_UNROLL
    for (size_t i = 0; i < n; ++i) {
      rows[i] = mixed[i];
    }
  }
}

}  // namespace lanemath::LANEMATH_LEVEL

#include LANEMATH_BACK_END(segments.h)
