// The arithmetic of softmax and of its logarithm, lane by lane, in two steps. A form's Shift comes
// from the group's largest element, and turns each x into a Term. Its Normalizer comes from the sum
// of the terms, and turns what each left unfinished into the result.
#pragma once

#include "kernels/math/exp.h"
#include "kernels/math/log.h"

namespace lanemath::LANEMATH_LEVEL::softmax {

template <class V>
struct Term {
  V summand;
  V unfinished;
};

template <class T>
struct Plain {
  using Element = T;
  using V = Vec<T>;

  // Rounding x - largest would cost up to 64 ulps. So the terms are scaled by a power of two
  // instead, unless the largest is so far from 0 that every difference that matters is exact.
  struct Shift {
    V subtrahend;
    V exponent;

    LANEMATH_INLINE static Shift from(V largest) {
      const V far = abs(largest) > T{2 * FloatTraits<T>::kBias} ? largest : V{};
      return {far, nearest_power_of_two(far - largest, kLog2E<T>).exponent};
    }

    LANEMATH_INLINE Term<V> operator()(V x) const {
      const V e = scaled_exp(x - subtrahend, exponent);
      return {e, e};
    }
  };

  // A term that is the whole sum has to give exactly 1, which a rounded reciprocal would miss.
  struct Normalizer {
    V sum;
    V reciprocal;
    V correction;

    LANEMATH_INLINE static Normalizer from(V sum) {
      const V reciprocal = 1 / sum;
      return {sum, reciprocal, mul_add(-sum, reciprocal, broadcast(T{1})) * reciprocal};
    }

    LANEMATH_INLINE V operator()(V e) const {
      return kHasFma ? mul_add(e, reciprocal, e * correction) : e / sum;
    }
  };
};

template <class T>
struct Logarithm {
  using Element = T;
  using V = Vec<T>;

  struct Shift {
    V largest;

    LANEMATH_INLINE static Shift from(V largest) { return {largest}; }
    LANEMATH_INLINE Term<V> operator()(V x) const { return {scaled_exp(x - largest), x - largest}; }
  };

  struct Normalizer {
    V log_of_sum;

    // The sum is at least 1, or NaN.
    LANEMATH_INLINE static Normalizer from(V sum) { return {sum > 0 ? scaled_log(sum) : sum}; }
    LANEMATH_INLINE V operator()(V shifted) const { return shifted - log_of_sum; }
  };
};

}  // namespace lanemath::LANEMATH_LEVEL::softmax
