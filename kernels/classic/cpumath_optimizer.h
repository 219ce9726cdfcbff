// CpuMath's momentum and Adadelta updates. Both add their step to the weights.
#pragma once

#include "kernels/arguments/slots.h"
#include "kernels/classic/csr.h"
#include "kernels/table.h"

namespace lanemath {

// Weights, with the running means of their squared gradients and of their squared steps.
struct Adadelta {
  float* w;
  float* g2;
  float* u2;
  float decay;
  float eps;
};

struct CpuMathOptimizerKernels {
  // delta = momentum * delta + a * grad; w += delta
  void (*momentum)(float a, const float* grad, float* w, float momentum, float* delta, size_t n);
  // The same for the gradient x y', which is [rows][columns].
  void (*momentum_outer)(float a, const float* x, const float* y, float* w, float momentum,
                         float* delta, size_t rows, size_t columns);

  // An Adadelta step whose gradient is...
  // the n values of grad
  void (*adadelta)(const Adadelta& state, const float* grad, size_t n);
  // the sum of the rows of grads, which is [count][n]
  void (*adadelta_sum)(const Adadelta& state, const float* grads, size_t count, size_t n);
  // x y', which is [rows][columns]
  void (*adadelta_outer)(const Adadelta& state, const float* x, const float* y, size_t rows,
                         size_t columns);
  // the same, only in the columns that the slots of y name; rows is a multiple of 4
  void (*adadelta_slots)(const Adadelta& state, const float* x, const float* y, const Slots& slots,
                         size_t rows, size_t columns);
  // the same, only in a pattern's entries, which are all that the state holds
  void (*adadelta_csr)(const Adadelta& state, const float* x, const float* y,
                       const CsrPattern& pattern);
};

}  // namespace lanemath
