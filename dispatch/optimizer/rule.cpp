#include "dispatch/optimizer/rule.h"

#include <cmath>

#include "dispatch/runtime/resolver.h"

namespace lanemath {
namespace {

template <class T>
Decay<T> decay_by(double keep) {
  return {T(keep), T(1 - keep)};
}

template <class T>
UpdateRule<T> sgd_rule(double step, const Hyperparameters& options, StepFactors<T> factors) {
  const auto& table = kernels<OptimizerKernels<T>>;
  if (options.momentum == 0) {
    return {table.sgd, 0, factors};
  }
  // The buffer starts as the first gradient itself.
  factors.decay[0] = {T(options.momentum), T(step == 1 ? 1 : 1 - options.dampening)};
  return {options.nesterov ? table.nesterov : table.momentum, 1, factors};
}

template <class T>
UpdateRule<T> adagrad_rule(double step, const Hyperparameters& options, StepFactors<T> factors) {
  factors.rate = T(options.lr / (1 + (step - 1) * options.lr_decay));
  return {kernels<OptimizerKernels<T>>.adagrad, 1, factors};
}

template <class T>
UpdateRule<T> adadelta_rule(const Hyperparameters& options, StepFactors<T> factors) {
  factors.decay[0] = decay_by<T>(options.rho);
  return {kernels<OptimizerKernels<T>>.adadelta, 2, factors};
}

template <class T>
UpdateRule<T> adam_rule(double step, const Hyperparameters& options, StepFactors<T> factors) {
  // m / (sqrt(v) / root + eps) is root * m / (sqrt(v) + root * eps), which saves a division.
  const double root = std::sqrt(1 - std::pow(options.beta2, step));
  factors.rate = T(root * options.lr / (1 - std::pow(options.beta1, step)));
  factors.eps = T(root * options.eps);
  factors.decay[0] = decay_by<T>(options.beta1);
  factors.decay[1] = decay_by<T>(options.beta2);
  if (options.algorithm == Algorithm::adamw) {
    factors.l2 = 0;
    factors.shrink = T(1 - options.lr * options.weight_decay);
  }
  return {kernels<OptimizerKernels<T>>.adam, 2, factors};
}

}  // namespace

template <class T>
UpdateRule<T> rule_at(int64_t step, const Hyperparameters& options) {
  const auto number = static_cast<double>(step);
  const StepFactors<T> common = {.rate = T(options.lr),
                                 .l2 = T(options.weight_decay),
                                 .shrink = 1,
                                 .eps = T(options.eps),
                                 .decay = {}};
  switch (options.algorithm) {
    case Algorithm::sgd:
      return sgd_rule(number, options, common);
    case Algorithm::adagrad:
      return adagrad_rule(number, options, common);
    case Algorithm::adadelta:
      return adadelta_rule(options, common);
    case Algorithm::adam:
    case Algorithm::adamw:
      break;
  }
  return adam_rule(number, options, common);
}

template UpdateRule<float> rule_at(int64_t, const Hyperparameters&);
template UpdateRule<double> rule_at(int64_t, const Hyperparameters&);

}  // namespace lanemath
