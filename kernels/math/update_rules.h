// The arithmetic that the optimizers of all three interfaces share.
//
// A rule that takes `at` (see map.h) updates one vector of its state there. It leaves the rate, and
// the sign of the step, to its caller.
//
// Rules and their callers load everything before they store anything. A load waits for an earlier
// store that it merely seems to overlap: one whose masked lanes reach it, as in a short row's
// state, or one at the same offset in another page, as in large arrays.
//
// Square roots and divisions are the exact instructions, whose results are the same on every
// processor. Refined estimates, once mended for 0 and infinity, measured slower for all but
// Adagrad.
#pragma once

#include "kernels/arguments/decay.h"
#include "kernels/loops/map.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/segments.h"

namespace lanemath::LANEMATH_LEVEL {

// a * x + y
template <class V>
LANEMATH_INLINE V scale_add(LaneOf<V> a, V x, V y) {
  return mul_add(broadcast<LaneOf<V>, kLanesOf<V>>(a), x, y);
}

template <class T, class V>
LANEMATH_INLINE V running_mean(Decay<T> decay, V mean, V x) {
  return scale_add(decay.keep, mean, decay.take * x);
}

template <class T, class V>
LANEMATH_INLINE V running_mean_square(Decay<T> decay, V mean, V x) {
  return scale_add(decay.keep, mean, decay.take * x * x);
}

template <class At, class T, class V>
LANEMATH_INLINE void store_mean(At at, Decay<T> decay, V mean, T* means) {
  at.store(abs(mean) < decay.least ? V{} : mean, means);
}

// Gives the new velocity.
template <class At, class T, class V>
LANEMATH_INLINE V momentum_rule(At at, T* velocities, Decay<T> decay, V g) {
  const V velocity = running_mean(decay, at.load(velocities), g);
  store_mean(at, decay, velocity, velocities);
  return velocity;
}

// Gives the new sum of squares. The interfaces differ in where they add their epsilon to it.
template <class At, class T, class V>
LANEMATH_INLINE V adagrad_rule(At at, T* sums, V g) {
  const V sum = mul_add(g, g, at.load(sums));
  at.store(sum, sums);
  return sum;
}

// Gives the step.
template <class At, class T, class V>
LANEMATH_INLINE V adadelta_rule(At at, T* grad_squares, T* step_squares, Decay<T> decay, T eps,
                                V g) {
  const V grad_square = running_mean_square(decay, at.load(grad_squares), g);
  const V step_square = at.load(step_squares);
  const V step = g * sqrt((step_square + eps) / (grad_square + eps));
  store_mean(at, decay, grad_square, grad_squares);
  store_mean(at, decay, running_mean_square(decay, step_square, step), step_squares);
  return step;
}

template <class V>
struct Moments {
  V mean;
  V mean_square;
};

// Gives the new moments, still biased.
template <class At, class T, class V>
LANEMATH_INLINE Moments<V> adam_rule(At at, T* means, T* mean_squares, Decay<T> first,
                                     Decay<T> second, V g) {
  const V mean = running_mean(first, at.load(means), g);
  const V mean_square = running_mean_square(second, at.load(mean_squares), g);
  store_mean(at, first, mean, means);
  store_mean(at, second, mean_square, mean_squares);
  return {mean, mean_square};
}

}  // namespace lanemath::LANEMATH_LEVEL
