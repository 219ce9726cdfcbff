#include "kernels/arrays/optimizer.h"

#include "kernels/math/update_rules.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// Each of these updates the state for the gradient g, and gives the direction to step against.

constexpr auto sgd = [](auto /*at*/, const auto& /*factors*/, auto /*state*/, auto g) { return g; };

constexpr auto momentum = [](auto at, const auto& factors, auto state, auto g) {
  return momentum_rule(at, state[0], factors.decay[0], g);
};

constexpr auto nesterov = [](auto at, const auto& factors, auto state, auto g) {
  return scale_add(factors.decay[0].keep, momentum(at, factors, state, g), g);
};

constexpr auto adagrad = [](auto at, const auto& factors, auto state, auto g) {
  const auto sum = mul_add(g, g, max(broadcast(factors.least_sum), at.load(state[0])));
  at.store(sum, state[0]);
  return g / (sqrt(sum) + factors.eps);
};

constexpr auto adadelta = [](auto at, const auto& factors, auto state, auto g) {
  return adadelta_rule(at, state[0], state[1], factors.decay[0], factors.eps, g);
};

constexpr auto adam = [](auto at, const auto& factors, auto state, auto g) {
  const auto moments = adam_rule(at, state[0], state[1], factors.decay[0], factors.decay[1], g);
  return moments.mean / (sqrt(moments.mean_square) + factors.eps);
};

constexpr auto amsgrad = [](auto at, const auto& factors, auto state, auto g) {
  const auto so_far = at.load(state[2]);
  const auto moments = adam_rule(at, state[0], state[1], factors.decay[0], factors.decay[1], g);
  const auto largest = max(so_far, moments.mean_square);
  at.store(largest, state[2]);
  return moments.mean / (sqrt(largest) + factors.eps);
};

template <class T, const auto& direction>
void descend(const StepFactors<T>& given_factors, const StepArrays<T>& given_arrays, size_t n) {
  // Copies stay in registers: for all the compiler knows, a store could change the originals.
  const StepFactors<T> factors = given_factors;
  const StepArrays<T> arrays = given_arrays;
  const bool has_l2 = factors.l2 != 0;
  for_each_vector<T>(n, [&](auto at) {
    const auto values = at.load(arrays.values);
    const auto grad = flip_sign(at.load(arrays.grad), broadcast(factors.sign));
    const auto g = has_l2 ? scale_add(factors.l2, values, grad) : grad;
    const auto step = direction(at, factors, arrays.state, g);
    at.store(scale_add(-factors.rate, step, factors.shrink * values), arrays.values);
  });
}

template <class T>
constexpr OptimizerKernels<T> kKernels = {.sgd = descend<T, sgd>,
                                          .momentum = descend<T, momentum>,
                                          .nesterov = descend<T, nesterov>,
                                          .adagrad = descend<T, adagrad>,
                                          .adadelta = descend<T, adadelta>,
                                          .adam = descend<T, adam>,
                                          .amsgrad = descend<T, amsgrad>};

}  // namespace

template <>
OptimizerKernels<float> table<OptimizerKernels<float>, kLevel>(Extensions /*unused*/) {
  return kKernels<float>;
}

template <>
OptimizerKernels<double> table<OptimizerKernels<double>, kLevel>(Extensions /*unused*/) {
  return kKernels<double>;
}

}  // namespace lanemath
