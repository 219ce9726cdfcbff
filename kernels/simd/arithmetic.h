// Lane-by-lane operations that the operators lack.
#pragma once

#include "kernels/simd/vector.h"

// Picks this level's spelling of an intrinsic that every level has at its own width.
#if defined(__AVX512F__)
#define LANEMATH_INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__)
#define LANEMATH_INTRINSIC(name) _mm256_##name
#else
#define LANEMATH_INTRINSIC(name) _mm_##name
#endif

namespace lanemath::LANEMATH_LEVEL {

inline constexpr bool kHasFma = kLevel >= Level::avx2;

// a * b + c, rounded once where the level has FMA. The compiler never fuses by itself here, so an
// expression gives the same bits in every loop that it appears in.
template <class V>
LANEMATH_INLINE V mul_add(V a, V b, V c) {
#ifdef __FMA__
  if constexpr (std::is_same_v<V, Floats>) {
    return LANEMATH_INTRINSIC(fmadd_ps)(a, b, c);
  } else if constexpr (std::is_same_v<V, Doubles>) {
    return LANEMATH_INTRINSIC(fmadd_pd)(a, b, c);
  } else if constexpr (std::is_same_v<V, float>) {
    // In registers, because qemu 7 reads 16 bytes for a memory operand, and faults at a page's end.
    asm("vfmadd231ss %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
    return c;
  } else if constexpr (std::is_same_v<V, double>) {
    asm("vfmadd231sd %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
    return c;
  }
#endif
  return a * b + c;
}

// For scalars and vectors. Both give b if either argument is NaN, so min(limit, x) keeps a NaN x.
template <class V>
LANEMATH_INLINE constexpr V min(V a, V b) {
  if constexpr (std::is_same_v<V, Floats>) {
    return LANEMATH_INTRINSIC(min_ps)(a, b);
  } else if constexpr (std::is_same_v<V, Doubles>) {
    return LANEMATH_INTRINSIC(min_pd)(a, b);
  } else {
    return a < b ? a : b;
  }
}

template <class V>
LANEMATH_INLINE constexpr V max(V a, V b) {
  if constexpr (std::is_same_v<V, Floats>) {
    return LANEMATH_INTRINSIC(max_ps)(a, b);
  } else if constexpr (std::is_same_v<V, Doubles>) {
    return LANEMATH_INTRINSIC(max_pd)(a, b);
  } else {
    return a > b ? a : b;
  }
}

// The sign bit of each lane, as an integer.
template <class V>
LANEMATH_INLINE MaskOf<V> sign_bits(V v) {
  return bit_cast<MaskOf<V>>(v) & bit_cast<MaskOf<V>>(-V{});
}

// v, negated in the lanes where `sign` has its sign bit set.
template <class V>
LANEMATH_INLINE V flip_sign(V v, V sign) {
  return bit_cast<V>(bit_cast<MaskOf<V>>(v) ^ sign_bits(sign));
}

template <class V>
LANEMATH_INLINE V abs(V v) {
  return bit_cast<V>(bit_cast<MaskOf<V>>(v) & ~bit_cast<MaskOf<V>>(-V{}));
}

LANEMATH_INLINE Floats sqrt(Floats v) { return LANEMATH_INTRINSIC(sqrt_ps)(v); }
LANEMATH_INLINE Doubles sqrt(Doubles v) { return LANEMATH_INTRINSIC(sqrt_pd)(v); }

// The nearest whole number, for |v| < 2^22. The baseline follows the caller's rounding mode.
LANEMATH_INLINE Floats round(Floats v) {
  [[maybe_unused]] constexpr int kNearest = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
#if defined(__AVX512F__)
  return _mm512_roundscale_ps(v, kNearest);
#elif defined(__SSE4_2__)
  return LANEMATH_INTRINSIC(round_ps)(v, kNearest);
#else
  constexpr float kNoFraction = 0x1.8p23F;
  return (v + kNoFraction) - kNoFraction;
#endif
}

// 2^n for whole n from -126 to 127. 128 gives infinity, and -127 no more than 2^-127.
LANEMATH_INLINE Floats power_of_two(Floats n) {
#ifdef __AVX512F__
  return _mm512_scalef_ps(broadcast(1.0F), n);
#else
  // The sum's low bits hold the biased exponent.
  constexpr float kBiasInLowBits = 0x1.8p23F + 127;
  return bit_cast<Floats>(bit_cast<Vec<uint32_t>>(n + kBiasInLowBits) << 23);
#endif
}

}  // namespace lanemath::LANEMATH_LEVEL
