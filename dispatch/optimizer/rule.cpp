#include "dispatch/optimizer/rule.h"

#include <cmath>
#include <limits>

#include "dispatch/runtime/resolver.h"

namespace lanemath {
namespace {

template <class T>
Decay<T> decay_by(double keep) {
  return {T(keep), T(1 - keep)};
}

// For a running mean of squares. A denormal one still counts unless `added`, which the step adds to
// it, makes up all but a rounding error of their sum.
template <class T>
Decay<T> decay_of_squares(double keep, double added) {
  Decay<T> decay = decay_by<T>(keep);
  if (added * std::numeric_limits<T>::epsilon() < decay.least) {
    decay.least = 0;
  }
  return decay;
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
  factors.least_sum = T(options.initial_accumulator_value);
  return {kernels<OptimizerKernels<T>>.adagrad, 1, factors};
}

template <class T>
UpdateRule<T> adadelta_rule(const Hyperparameters& options, StepFactors<T> factors) {
  factors.decay[0] = decay_of_squares<T>(options.rho, options.eps);
  return {kernels<OptimizerKernels<T>>.adadelta, 2, factors};
}

template <class T>
UpdateRule<T> adam_rule(double step, const Hyperparameters& options, StepFactors<T> factors) {
  // m / (sqrt(v) / root + eps) is root * m / (sqrt(v) + root * eps), which saves a division.
  const double root = std::sqrt(1 - std::pow(options.beta2, step));
  factors.rate = T(root * options.lr / (1 - std::pow(options.beta1, step)));
  factors.eps = T(root * options.eps);
  factors.decay[0] = decay_by<T>(options.beta1);
  // eps is added to the root, which doubles the digits that it has to hide.
  factors.decay[1] = decay_of_squares<T>(
      options.beta2, factors.eps * factors.eps * std::numeric_limits<T>::epsilon());
  if (options.algorithm == Algorithm::adamw) {
    factors.l2 = 0;
    factors.shrink = T(1 - options.lr * options.weight_decay);
  }
  const auto& table = kernels<OptimizerKernels<T>>;
  return options.amsgrad ? UpdateRule<T>{table.amsgrad, 3, factors}
                         : UpdateRule<T>{table.adam, 2, factors};
}

}  // namespace

template <class T>
UpdateRule<T> rule_at(int64_t step, const Hyperparameters& options) {
  const auto number = static_cast<double>(step);
  const StepFactors<T> common = {.rate = T(options.lr),
                                 .sign = T(options.maximize ? -1 : 1),
                                 .l2 = T(options.weight_decay),
                                 .shrink = 1,
                                 .eps = T(options.eps),
                                 .least_sum = 0,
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
