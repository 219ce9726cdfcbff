// Loads and stores. None needs more than the element's alignment or touches a byte past its lanes.
#pragma once

#include "kernels/simd/vector.h"

namespace lanemath::LANEMATH_LEVEL {

template <class T, size_t lanes = kLanes<T>>
LANEMATH_INLINE Vec<T, lanes> load(const T* from) {
  Vec<T, lanes> v;
  __builtin_memcpy(&v, from, sizeof v);
  return v;
}

template <class V>
LANEMATH_INLINE void store(V v, LaneOf<V>* to) {
  // Unlike memcpy, this tells the compiler that only elements of the lanes' type can change.
  using Unaligned [[gnu::aligned(sizeof(LaneOf<V>))]] = V;
  *reinterpret_cast<Unaligned*>(to) = v;
}

// Only a hint, so the address need not be valid.
LANEMATH_INLINE void prefetch_to_l2(const void* address) { __builtin_prefetch(address, 0, 2); }

// The first `count` lanes, for count < kLanes<T>; the others are 0.
template <class T>
LANEMATH_INLINE Vec<T> load_first(const T* from, size_t count);

template <class T>
LANEMATH_INLINE void store_first(Vec<T> v, T* to, size_t count);

// The same for a fixed power of two of lanes, without masks.
template <size_t lanes, class T>
LANEMATH_INLINE Vec<T> load_low(const T* from);

template <size_t lanes, class T>
LANEMATH_INLINE void store_low(Vec<T> v, T* to) {
  __builtin_memcpy(to, &v, lanes * sizeof(T));
}

// v in the first `count` lanes, and `fill` in the others.
template <class V>
LANEMATH_INLINE V keep_first(V v, size_t count, LaneOf<V> fill) {
  using Mask = MaskOf<V>;
  const Mask live = lane_indices<Mask>() < static_cast<LaneOf<Mask>>(count);
  return live ? v : broadcast<LaneOf<V>, kLanesOf<V>>(fill);
}

}  // namespace lanemath::LANEMATH_LEVEL

#include LANEMATH_BACK_END(memory.h)
