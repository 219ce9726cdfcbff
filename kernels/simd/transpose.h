// Transposes a square of floats or doubles in registers: first within each 16-byte block, where
// shuffles are cheap, and then the blocks.
#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

template <class V>
struct VectorPair {
  V first;
  V second;
};

// In each block, a0 b0 a1 b1 and a2 b2 a3 b3.
LANEMATH_INLINE VectorPair<Floats> zip_in_blocks(Floats a, Floats b) {
  return {LANEMATH_INTRINSIC(unpacklo_ps)(a, b), LANEMATH_INTRINSIC(unpackhi_ps)(a, b)};
}

LANEMATH_INLINE VectorPair<Doubles> zip_in_blocks(Doubles a, Doubles b) {
  return {LANEMATH_INTRINSIC(unpacklo_pd)(a, b), LANEMATH_INTRINSIC(unpackhi_pd)(a, b)};
}

// The even blocks of a and then b, and their odd blocks.
template <class V>
LANEMATH_INLINE VectorPair<V> unzip_blocks(V a, V b) {
  const auto x = bit_cast<Floats>(a);
  const auto y = bit_cast<Floats>(b);
#if defined(__AVX512F__)
  return {bit_cast<V>(_mm512_shuffle_f32x4(x, y, 0x88)),
          bit_cast<V>(_mm512_shuffle_f32x4(x, y, 0xDD))};
#elif defined(__AVX2__)
  return {bit_cast<V>(_mm256_permute2f128_ps(x, y, 0x20)),
          bit_cast<V>(_mm256_permute2f128_ps(x, y, 0x31))};
#else
  return {bit_cast<V>(x), bit_cast<V>(y)};
#endif
}

// Lane j of to[i * to_stride] becomes lane i of from[j * from_stride]. The two may be the same.
template <class V>
LANEMATH_INLINE void transpose(const V* from, size_t from_stride, V* to, size_t to_stride) {
  constexpr size_t kSide = kLanesOf<V>;
  constexpr size_t kBlock = 16 / sizeof(LaneOf<V>);
  constexpr size_t kBlocks = kSide / kBlock;
  V square[kBlocks][kBlock];
  LANEMATH_UNROLL
  for (size_t b = 0; b < kBlocks; ++b) {
    const auto row = [=](size_t i) { return from[(b * kBlock + i) * from_stride]; };
    const auto put = [&](size_t i, VectorPair<V> pair) {
      square[b][i] = pair.first;
      square[b][i + 1] = pair.second;
    };
    if constexpr (kBlock == 2) {
      put(0, zip_in_blocks(row(0), row(1)));
    } else {
      const auto even = zip_in_blocks(row(0), row(2));
      const auto odd = zip_in_blocks(row(1), row(3));
      put(0, zip_in_blocks(even.first, odd.first));
      put(2, zip_in_blocks(even.second, odd.second));
    }
  }
  LANEMATH_UNROLL
  for (size_t i = 0; i < kBlock; ++i) {
    [[maybe_unused]] const auto put = [&](size_t b, VectorPair<V> pair) {
      to[(b * kBlock + i) * to_stride] = pair.first;
      to[(b * kBlock + i + kSide / 2) * to_stride] = pair.second;
    };
    if constexpr (kBlocks == 1) {
      to[i * to_stride] = square[0][i];
    } else if constexpr (kBlocks == 2) {
      put(0, unzip_blocks(square[0][i], square[1][i]));
    } else {
      const auto upper = unzip_blocks(square[0][i], square[1][i]);
      const auto lower = unzip_blocks(square[2][i], square[3][i]);
      put(0, unzip_blocks(upper.first, lower.first));
      put(1, unzip_blocks(upper.second, lower.second));
    }
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
