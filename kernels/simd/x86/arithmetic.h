// The x86-64 side of ../arithmetic.h.
#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

LANEMATH_INLINE Floats min(Floats a, Floats b) { return LANEMATH_INTRINSIC(min_ps)(a, b); }
LANEMATH_INLINE Floats max(Floats a, Floats b) { return LANEMATH_INTRINSIC(max_ps)(a, b); }
LANEMATH_INLINE Floats sqrt(Floats v) { return LANEMATH_INTRINSIC(sqrt_ps)(v); }

LANEMATH_INLINE Doubles min(Doubles a, Doubles b) { return LANEMATH_INTRINSIC(min_pd)(a, b); }
LANEMATH_INLINE Doubles max(Doubles a, Doubles b) { return LANEMATH_INTRINSIC(max_pd)(a, b); }
LANEMATH_INLINE Doubles sqrt(Doubles v) { return LANEMATH_INTRINSIC(sqrt_pd)(v); }

#ifdef __AVX2__

LANEMATH_INLINE Floats mul_add(Floats a, Floats b, Floats c) {
  return LANEMATH_INTRINSIC(fmadd_ps)(a, b, c);
}

LANEMATH_INLINE Doubles mul_add(Doubles a, Doubles b, Doubles c) {
  return LANEMATH_INTRINSIC(fmadd_pd)(a, b, c);
}

// In registers, because qemu 7 reads 16 bytes for a memory operand, and faults at a page's end.
LANEMATH_INLINE float mul_add(float a, float b, float c) {
  asm("vfmadd231ss %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
  return c;
}

LANEMATH_INLINE double mul_add(double a, double b, double c) {
  asm("vfmadd231sd %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
  return c;
}

// At the narrower levels a Quad is a full register.
LANEMATH_INLINE Quad mul_add(Quad a, Quad b, Quad c) { return _mm_fmadd_ps(a, b, c); }
LANEMATH_INLINE Quad min(Quad a, Quad b) { return _mm_min_ps(a, b); }
LANEMATH_INLINE Quad max(Quad a, Quad b) { return _mm_max_ps(a, b); }
LANEMATH_INLINE Quad sqrt(Quad v) { return _mm_sqrt_ps(v); }

#endif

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

}  // namespace lanemath::LANEMATH_LEVEL
