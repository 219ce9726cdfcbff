// The steps of torch.optim.
#pragma once

#include "kernels/arguments/decay.h"
#include "kernels/table.h"

namespace lanemath {

// The hyperparameters, as they stand at one step.
template <class T>
struct StepFactors {
  T rate;    // with Adagrad's decay and Adam's bias corrections
  T sign;    // of the gradient: -1 to maximize
  T l2;      // the gradient gains l2 * value
  T shrink;  // AdamW first multiplies the values by this
  T eps;
  T least_sum;        // where Adagrad's sums start
  Decay<T> decay[2];  // of each array of the state
};

// No two of them overlap.
template <class T>
struct StepArrays {
  T* values;
  const T* grad;
  T* state[3];
};

template <class T>
struct OptimizerKernels {
  using Step = void (*)(const StepFactors<T>& factors, const StepArrays<T>& arrays, size_t n);

  Step sgd;
  Step momentum;
  Step nesterov;
  Step adagrad;
  Step adadelta;
  Step adam;
  Step amsgrad;
};

}  // namespace lanemath
