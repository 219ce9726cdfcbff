// The WebAssembly side of ../arithmetic.h.
#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

// The one instruction from relaxed SIMD, which the engine fuses if the CPU can. For an engine
// without it, bindings/js/src/relaxed.ts spells it out.
LANEMATH_INLINE Floats mul_add(Floats a, Floats b, Floats c) {
  return __builtin_wasm_relaxed_madd_f32x4(a, b, c);
}

// It must round as a vector's lanes do.
LANEMATH_INLINE float mul_add(float a, float b, float c) {
  return mul_add(Floats{a, a, a, a}, Floats{b, b, b, b}, Floats{c, c, c, c})[0];
}

// The "pseudo" minimum and maximum have x86's rule for NaN, with the operands exchanged.
LANEMATH_INLINE Floats min(Floats a, Floats b) { return __builtin_wasm_pmin_f32x4(b, a); }
LANEMATH_INLINE Floats max(Floats a, Floats b) { return __builtin_wasm_pmax_f32x4(b, a); }
LANEMATH_INLINE Floats sqrt(Floats v) { return __builtin_wasm_sqrt_f32x4(v); }

LANEMATH_INLINE Doubles min(Doubles a, Doubles b) { return __builtin_wasm_pmin_f64x2(b, a); }
LANEMATH_INLINE Doubles max(Doubles a, Doubles b) { return __builtin_wasm_pmax_f64x2(b, a); }
LANEMATH_INLINE Doubles sqrt(Doubles v) { return __builtin_wasm_sqrt_f64x2(v); }

LANEMATH_INLINE Floats round(Floats v) { return __builtin_wasm_nearest_f32x4(v); }

}  // namespace lanemath::LANEMATH_LEVEL
