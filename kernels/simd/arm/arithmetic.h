// The Arm side of ../arithmetic.h.
//
// min() and max() stay a comparison and a selection: FMIN and FMINNM have other rules for NaN.
#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

LANEMATH_INLINE Floats mul_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
LANEMATH_INLINE Doubles mul_add(Doubles a, Doubles b, Doubles c) { return vfmaq_f64(c, a, b); }
LANEMATH_INLINE float mul_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
LANEMATH_INLINE double mul_add(double a, double b, double c) { return __builtin_fma(a, b, c); }

LANEMATH_INLINE Floats sqrt(Floats v) { return vsqrtq_f32(v); }
LANEMATH_INLINE Doubles sqrt(Doubles v) { return vsqrtq_f64(v); }

LANEMATH_INLINE Floats round(Floats v) { return vrndnq_f32(v); }

}  // namespace lanemath::LANEMATH_LEVEL
