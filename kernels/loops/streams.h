// How kernels read operands that do not fit in L1.
//
// A product cuts its matrix into bands and takes one row from each at a time. Every band is then a
// stream, read from start to end, which the prefetchers follow. Neighbouring rows read in step
// confuse them, and come from L2 at little more than half the speed.
#pragma once

#include "kernels/arguments/strided.h"
#include "kernels/simd/memory.h"

namespace lanemath::LANEMATH_LEVEL {

// Bounds on what current processors have.
inline constexpr size_t kSmallestL1 = size_t{32} << 10;
inline constexpr size_t kLargestL2 = size_t{2} << 20;

// Software prefetch gains up to a fifth from beyond L2, and loses as much from within it.
enum class Source { near, far };

// With 64-byte vectors, every load from a misaligned row straddles two cache lines. Intel's cores
// wait for such loads from L2 almost one by one, so there the prefetch gains a third.
template <class T>
LANEMATH_INLINE bool counts_as_far(Rows<const T> a, size_t bytes) {
  const bool straddles =
      kVectorBytes == 64 && (reinterpret_cast<uintptr_t>(a.data) | a.stride * sizeof(T)) % 64 != 0;
  return bytes > (straddles ? kSmallestL1 : kLargestL2);
}

// How many bands. Narrower vectors need more to cover the latency of their multiply-adds.
template <Source source>
inline constexpr size_t kStreams = (source == Source::far || kVectorBytes == 64) ? 4 : 8;

// Only a hint, so it may point past the operand.
template <class T>
LANEMATH_INLINE void prefetch_ahead(const T* reading) {
  __builtin_prefetch(reading + 1024 / sizeof(T));
}

template <Source source, class T, class At>
LANEMATH_INLINE Vec<T> load_stream(At at, const T* array) {
  if constexpr (source == Source::far) {
    prefetch_ahead(array + at.index);
  }
  return at.load(array);
}

}  // namespace lanemath::LANEMATH_LEVEL
