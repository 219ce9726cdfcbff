// Turns the hyperparameters of torch.optim into a kernel and its factors.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/arrays/optimizer.h"

namespace lanemath {

// Numbered as the public constants are.
enum class Algorithm { sgd, adagrad, adadelta, adam, adamw };

struct Hyperparameters {
  Algorithm algorithm;
  bool nesterov;
  bool amsgrad;
  bool maximize;
  double lr;
  double weight_decay;
  double eps;
  double momentum;
  double dampening;
  double lr_decay;
  double initial_accumulator_value;
  double rho;
  double beta1;
  double beta2;
};

// An algorithm as it stands at one step.
template <class T>
struct UpdateRule {
  typename OptimizerKernels<T>::Step kernel;
  std::size_t states;  // how many arrays of state the kernel uses
  StepFactors<T> factors;
};

// T is float or double, and steps count from 1.
template <class T>
UpdateRule<T> rule_at(int64_t step, const Hyperparameters& options);

}  // namespace lanemath
