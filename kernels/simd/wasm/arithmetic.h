// The WebAssembly side of ../arithmetic.h.
#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

// The "pseudo" minimum and maximum have x86's rule for NaN, with the operands exchanged.
LANEMATH_INLINE Floats min(Floats a, Floats b) { return __builtin_wasm_pmin_f32x4(b, a); }
LANEMATH_INLINE Floats max(Floats a, Floats b) { return __builtin_wasm_pmax_f32x4(b, a); }
LANEMATH_INLINE Floats sqrt(Floats v) { return __builtin_wasm_sqrt_f32x4(v); }

LANEMATH_INLINE Doubles min(Doubles a, Doubles b) { return __builtin_wasm_pmin_f64x2(b, a); }
LANEMATH_INLINE Doubles max(Doubles a, Doubles b) { return __builtin_wasm_pmax_f64x2(b, a); }
LANEMATH_INLINE Doubles sqrt(Doubles v) { return __builtin_wasm_sqrt_f64x2(v); }

LANEMATH_INLINE Floats round(Floats v) { return __builtin_wasm_nearest_f32x4(v); }

}  // namespace lanemath::LANEMATH_LEVEL
