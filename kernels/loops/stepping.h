// Loads from arrays whose elements lie a constant step apart.
#pragma once

#include <utility>

#include "kernels/simd/memory.h"
#include "kernels/simd/shuffle.h"

namespace lanemath::LANEMATH_LEVEL {

template <class T>
LANEMATH_INLINE T* stepped(T* data, size_t steps, int64_t step) {
  return data + static_cast<int64_t>(steps) * step;
}

// The first `count` lanes, one by one; the others are 0.
template <class T>
LANEMATH_INLINE Vec<T> load_singly(const T* from, int64_t step, size_t count) {
  T lanes[kLanes<T>] = {};
  for (size_t i = 0; i < count; ++i) {
    lanes[i] = *stepped(from, i, step);
  }
  return load(lanes);
}

template <class T, class Body, size_t... i>
LANEMATH_INLINE void with_loader(int64_t step, Body body, std::index_sequence<i...> /*lanes*/) {
  constexpr size_t kLast = kLanes<T> - 1;
  if (step == 1) {
    body([](const T* from) { return load(from); });
  } else if constexpr (sizeof(T) < sizeof(float)) {  // not every level can shuffle these
    body([=](const T* from) { return load_singly(from, step, kLanes<T>); });
  } else if (step == -1) {
    body([](const T* from) {
      const Vec<T> v = load(from - kLast);
      return Vec<T>{v[kLast - i]...};
    });
  } else if (step == 2) {
    // The second vector starts one early, so that it ends on the last element.
    body([](const T* from) {
      const Vec<T> low = load(from);
      const Vec<T> high = load(from + kLast);
      return Vec<T>{lane_of_pair<2 * i + 2 * i / kLanes<T>>(low, high)...};
    });
  } else {
    body([=](const T* from) {
      // Hidden from the compiler, which would otherwise keep a pointer for each lane.
      const auto next = [&from, step] {
        const T value = *from;
        asm("" : "+r"(from));
        from += step;
        return value;
      };
      return Vec<T>{((void)i, next())...};
    });
  }
}

// Calls body(load), where load(from) gives a whole vector in the quickest way for this step. It may
// read what lies between the elements.
template <class T, class Body>
[[gnu::flatten]] LANEMATH_INLINE void with_loader(int64_t step, Body body) {
  with_loader<T>(step, body, std::make_index_sequence<kLanes<T>>{});
}

}  // namespace lanemath::LANEMATH_LEVEL
