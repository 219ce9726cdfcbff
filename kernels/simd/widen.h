// A register of floats as two of doubles, and back.
#pragma once

#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

struct Widened {
  Doubles low;
  Doubles high;
};

LANEMATH_INLINE Widened widen(Floats v) {
  return bit_cast<Widened>(__builtin_convertvector(v, Vec<double, kLanes<float>>));
}

LANEMATH_INLINE Floats round_to_floats(Widened v) {
  return __builtin_convertvector(__builtin_bit_cast(Vec<double, kLanes<float>>, v), Floats);
}

}  // namespace lanemath::LANEMATH_LEVEL
