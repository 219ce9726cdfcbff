// The steps of torch.optim.
#pragma once

#include "kernels/table.h"

namespace lanemath {

// The hyperparameters, as they stand at one step.
template <class T>
struct StepFactors {
  T rate;    // with Adagrad's decay and Adam's bias corrections
  T l2;      // the gradient gains l2 * value
  T shrink;  // AdamW first multiplies the values by this
  T eps;
  T keep[2];  // each state becomes keep * state + take * (its new term)
  T take[2];
};

// No two of them overlap.
template <class T>
struct StepArrays {
  T* values;
  const T* grad;
  T* state[2];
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

  // sum = x + y, for the gradients of a repeated row. `sum` may be x itself.
  void (*add)(const T* x, const T* y, T* sum, size_t n);
};

}  // namespace lanemath
