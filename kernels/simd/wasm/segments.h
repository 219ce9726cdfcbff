// The WebAssembly side of ../segments.h. A vector is one segment.
#pragma once

#include "kernels/simd/segments.h"

namespace lanemath::LANEMATH_LEVEL {

template <class T, class AddressOf>
LANEMATH_INLINE Vec<T> load_segments(AddressOf address_of) {
  return load<T>(address_of(0));
}

LANEMATH_INLINE Floats join_quads(const Quad (&quads)[kQuads]) { return quads[0]; }

template <size_t first, class V, size_t... i>
LANEMATH_INLINE V interleave_from(V a, V b, std::index_sequence<i...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (first + i / 2 + i % 2 * kLanesOf<V>)...);
}

template <class V>
LANEMATH_INLINE void interleave_segments(V a, V b, V& low, V& high) {
  constexpr std::make_index_sequence<kLanesOf<V>> kEveryLane;
  low = interleave_from<0>(a, b, kEveryLane);
  high = interleave_from<kLanesOf<V> / 2>(a, b, kEveryLane);
}

LANEMATH_INLINE void transpose_quads(Quad (&rows)[4]) { transpose_segments(rows); }

template <class V>
LANEMATH_INLINE VectorPair<V> unzip_segments(V a, V b) {
  return {a, b};
}

}  // namespace lanemath::LANEMATH_LEVEL
