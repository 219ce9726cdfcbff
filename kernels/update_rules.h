// The arithmetic that the optimizers of all three interfaces share.
//
// Each rule works on one vector. `at` says which one (see map.h), and the rule updates the state
// there. A rule that returns a step leaves its rate, and its sign, to the caller.
#pragma once

#include "kernels/map.h"
#include "kernels/simd/arithmetic.h"

namespace lanemath::LANEMATH_LEVEL {

// a * x + y
template <class V>
LANEMATH_INLINE V scale_add(LaneOf<V> a, V x, V y) {
  return mul_add(broadcast<LaneOf<V>, kLanesOf<V>>(a), x, y);
}

// state = keep * state + term: a momentum or a running mean. Returns the new state.
template <class At, class V, class T>
LANEMATH_INLINE V decay_and_add(At at, T* state, T keep, V term) {
  const V updated = scale_add(keep, at.load(state), term);
  at.store(updated, state);
  return updated;
}

// sum += g^2, which is Adagrad's state. Returns the new sum.
template <class At, class V, class T>
LANEMATH_INLINE V add_square(At at, T* sum, V g) {
  const V updated = mul_add(g, g, at.load(sum));
  at.store(updated, sum);
  return updated;
}

// The weights of a running mean. Both are given, because 1 - keep is inexact once keep is rounded.
template <class T>
struct Decay {
  T keep;
  T take;
};

template <class At, class V, class T>
LANEMATH_INLINE V running_mean(At at, T* mean, Decay<T> decay, V x) {
  return decay_and_add(at, mean, decay.keep, decay.take * x);
}

template <class At, class V, class T>
LANEMATH_INLINE V running_mean_square(At at, T* mean, Decay<T> decay, V x) {
  return decay_and_add(at, mean, decay.keep, decay.take * x * x);
}

template <class At, class V, class T>
LANEMATH_INLINE V adadelta_step(At at, T* grad_squares, T* step_squares, Decay<T> decay, T eps,
                                V g) {
  const V grad_square = running_mean_square(at, grad_squares, decay, g);
  const V step = g * sqrt((at.load(step_squares) + eps) / (grad_square + eps));
  running_mean_square(at, step_squares, decay, step);
  return step;
}

}  // namespace lanemath::LANEMATH_LEVEL
