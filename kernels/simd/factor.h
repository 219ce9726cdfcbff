// One number that multiplies all the lanes of several vectors.
//
// The back end's Factor<T> holds it in the cheapest way: in every lane, or in just one where
// instructions can multiply by an element. It also has
//   load_factor(const T*)
//   mul_add(Factor<T>, Vec<T>, Vec<T>)
#pragma once

#include "kernels/simd/arithmetic.h"

#include LANEMATH_BACK_END(factor.h)
