// The WebAssembly side of ../memory.h.
#pragma once

#include "kernels/simd/memory.h"

namespace lanemath::LANEMATH_LEVEL {

// There are no masks, so a partial vector is moved as a whole half and the pieces of another.

template <class Piece>
LANEMATH_INLINE uint64_t load_piece(const uint8_t* from) {
  Piece piece = 0;
  __builtin_memcpy(&piece, from, sizeof piece);
  return piece;
}

template <class T>
LANEMATH_INLINE Vec<T> load_first(const T* from, size_t count) {
  const size_t size = count * sizeof(T);
  const auto* bytes = reinterpret_cast<const uint8_t*>(from);
  uint64_t rest = 0;
  if ((size & 1) != 0) {
    rest = bytes[size - 1];
  }
  if ((size & 2) != 0) {
    rest = rest << 16 | load_piece<uint16_t>(bytes + (size & 12));
  }
  if ((size & 4) != 0) {
    rest = rest << 32 | load_piece<uint32_t>(bytes + (size & 8));
  }
  using Pair = Vec<uint64_t>;
  return bit_cast<Vec<T>>((size & 8) != 0 ? Pair{load_piece<uint64_t>(bytes), rest} : Pair{rest});
}

template <class T>
LANEMATH_INLINE void store_first(Vec<T> v, T* to, size_t count) {
  const size_t size = count * sizeof(T);
  auto* bytes = reinterpret_cast<uint8_t*>(to);
  const auto halves = bit_cast<Vec<uint64_t>>(v);
  uint64_t rest = halves[0];
  if ((size & 8) != 0) {
    __builtin_memcpy(bytes, &rest, 8);
    rest = halves[1];
  }
  if ((size & 4) != 0) {
    __builtin_memcpy(bytes + (size & 8), &rest, 4);
    rest >>= 32;
  }
  if ((size & 2) != 0) {
    __builtin_memcpy(bytes + (size & 12), &rest, 2);
    rest >>= 16;
  }
  if ((size & 1) != 0) {
    bytes[size - 1] = static_cast<uint8_t>(rest);
  }
}

template <size_t lanes, class T>
LANEMATH_INLINE Vec<T> load_low(const T* from) {
  return load_first(from, lanes);
}

}  // namespace lanemath::LANEMATH_LEVEL
