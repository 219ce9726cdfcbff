// The x86-64 side of ../narrow.h.
#pragma once

#include "kernels/simd/narrow.h"

// AVX-VNNI is AVX-512's instruction in AVX's encoding, and a CPU may have either one alone. A test
// asks for the other encoding, so as to run AVX2's kernels on such a CPU.
#if defined(__AVX512F__) || defined(LANEMATH_EVEX_TWIN)
#define LANEMATH_VNNI_ENCODING "%{evex%}"
#else
#define LANEMATH_VNNI_ENCODING "%{vex%}"
#endif

namespace lanemath::LANEMATH_LEVEL {

inline constexpr bool kMayHaveBf16 = kIsAvx512;
inline constexpr bool kMayHaveInt8 = kIsAvx2 || kIsAvx512;
inline constexpr bool kByteQuadsTakeUnsigned = true;

template <class Narrow>
LANEMATH_INLINE Vec<Narrow, kLanes<float>> truncate_lanes(Ints v) {
  using Result = Vec<Narrow, kLanes<float>>;
#if defined(__AVX2__) && !defined(__AVX512F__)
  if constexpr (sizeof(Narrow) == 1) {
    const __m256i low_bytes = _mm256_set1_epi32(0x0C080400);
    const auto [low, high] =
        split(bit_cast<Vec<long long>>(_mm256_shuffle_epi8(bit_cast<__m256i>(v), low_bytes)));
    return bit_cast<Result>(_mm_unpacklo_epi32(low, high)[0]);
  }
#endif
  return convert<Result>(v);
}

LANEMATH_INLINE Ints add_plain_products(Factor<float> a, Floats b, Ints sum) {
  using Bits = Vec<long long>;
  return sum + bit_cast<Ints>(LANEMATH_INTRINSIC(madd_epi16)(bit_cast<Bits>(a), bit_cast<Bits>(b)));
}

LANEMATH_INLINE Floats add_bf16_pairs(Factor<float> a, Floats b, Floats sum) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

LANEMATH_INLINE Vec<uint16_t, kLanes<float>> narrow_to_bf16(Floats v) {
  Vec<uint16_t, kLanes<float>> narrow;
  asm("vcvtneps2bf16 %1, %0" : "=v"(narrow) : "v"(v));
  return narrow;
}

LANEMATH_INLINE Ints add_byte_quads(Factor<float> a, Floats b, Ints sum) {
  asm(LANEMATH_VNNI_ENCODING " vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

}  // namespace lanemath::LANEMATH_LEVEL
