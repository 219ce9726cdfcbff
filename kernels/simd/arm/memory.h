// The Arm side of ../memory.h.
#pragma once

#include "kernels/simd/memory.h"

namespace lanemath::LANEMATH_LEVEL {

// There are no masks, so a partial vector is moved in pieces of 8, 4, 2 and 1 bytes.

// A piece in the first lane, with zeros above it.
template <class Piece>
LANEMATH_INLINE Vec<Piece> load_piece(const uint8_t* from) {
  Piece piece = 0;
  __builtin_memcpy(&piece, from, sizeof piece);
  return Vec<Piece>{piece};
}

template <class T>
LANEMATH_INLINE Vec<T> load_first(const T* from, size_t count) {
  const size_t size = count * sizeof(T);
  const auto* bytes = reinterpret_cast<const uint8_t*>(from);
  Vec<T> v{};
  if ((size & 1) != 0) {
    v = bit_cast<Vec<T>>(load_piece<uint8_t>(bytes + size - 1));
  }
  if ((size & 2) != 0) {
    v = bit_cast<Vec<T>>(
        vzip1q_u16(load_piece<uint16_t>(bytes + (size & 12)), bit_cast<uint16x8_t>(v)));
  }
  if ((size & 4) != 0) {
    v = bit_cast<Vec<T>>(
        vzip1q_u32(load_piece<uint32_t>(bytes + (size & 8)), bit_cast<uint32x4_t>(v)));
  }
  if ((size & 8) != 0) {
    v = bit_cast<Vec<T>>(vzip1q_u64(load_piece<uint64_t>(bytes), bit_cast<uint64x2_t>(v)));
  }
  return v;
}

// Stores v's first piece, and gives what follows it.
template <class Piece>
LANEMATH_INLINE uint8x16_t store_piece(uint8x16_t v, uint8_t* to) {
  const Piece piece = bit_cast<Vec<Piece>>(v)[0];
  __builtin_memcpy(to, &piece, sizeof piece);
  return vextq_u8(v, v, sizeof piece);
}

template <class T>
LANEMATH_INLINE void store_first(Vec<T> v, T* to, size_t count) {
  const size_t size = count * sizeof(T);
  auto* bytes = reinterpret_cast<uint8_t*>(to);
  auto rest = bit_cast<uint8x16_t>(v);
  if ((size & 8) != 0) {
    rest = store_piece<uint64_t>(rest, bytes);
  }
  if ((size & 4) != 0) {
    rest = store_piece<uint32_t>(rest, bytes + (size & 8));
  }
  if ((size & 2) != 0) {
    rest = store_piece<uint16_t>(rest, bytes + (size & 12));
  }
  if ((size & 1) != 0) {
    store_piece<uint8_t>(rest, bytes + size - 1);
  }
}

template <size_t lanes, class T>
LANEMATH_INLINE Vec<T> load_low(const T* from) {
  return load_first(from, lanes);
}

}  // namespace lanemath::LANEMATH_LEVEL
