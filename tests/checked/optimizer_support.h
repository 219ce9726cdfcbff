// What the tests of the checked optimizers share.
#pragma once

#include <lanemath/optimizer.h>

#include <type_traits>
#include <vector>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

namespace lanemath::test {

template <class T>
inline constexpr lanemath_dtype kDtype =
    std::is_same_v<T, float> ? LANEMATH_FLOAT32 : LANEMATH_FLOAT64;

inline lanemath_optimizer_options defaults_of(lanemath_algorithm algorithm) {
  lanemath_optimizer_options options{};
  options.struct_size = sizeof options;
  REQUIRE(lanemath_optimizer_defaults(algorithm, &options) == LANEMATH_OK);
  return options;
}

// A parameter's values and its state, which starts as zeros. `second` has room for AMSGrad's maxima
// if the options ask for them.
template <class T>
struct Trained {
  explicit Trained(const std::vector<T>& start, Placement placement = kAtEnd, bool amsgrad = false)
      : values(start, placement),
        first(std::vector<T>(start.size()), placement),
        second(std::vector<T>(start.size() * (amsgrad ? 2 : 1)), placement) {}

  [[nodiscard]] lanemath_parameter with_grad(const T* grad) const {
    return {
        static_cast<int64_t>(values.size()), values.data(), grad, {first.data(), second.data()}};
  }

  [[nodiscard]] bool same_bits_as(const Trained& other) const {
    return same_bits(values.values(), other.values.values()) &&
           same_bits(first.values(), other.first.values()) &&
           same_bits(second.values(), other.second.values());
  }

  GuardedArray<T> values;
  GuardedArray<T> first;
  GuardedArray<T> second;
};

template <class T>
void step_all(const lanemath_optimizer_options& options, int64_t step,
              const std::vector<lanemath_parameter>& parameters) {
  if (lanemath_optimizer_step(&options, step, kDtype<T>, std::ssize(parameters),
                              parameters.data()) != LANEMATH_OK) {
    FAIL(lanemath_last_error());
  }
}

}  // namespace lanemath::test
