// Elementwise activations and their derivatives. An output may be the very same array as an input.
#pragma once

#include "kernels/table.h"

namespace lanemath {

struct ActivationKernels {
  // y = f(x)
  using Forward = void (*)(const float* x, float* y, size_t n);
  Forward sigmoid;
  Forward tanh;
  Forward softplus;
  Forward relu;             // NaN stays NaN
  Forward rectify;          // as relu, but NaN becomes 0, as it does in the next two
  Forward rectify_bounded;  // at most 1
  Forward sqrt;
  Forward square;
  Forward abs;

  // g *= f'(x), from the output y = f(x)
  using Backward = void (*)(const float* y, float* g, size_t n);
  Backward sigmoid_backward;
  Backward tanh_backward;
  Backward softplus_backward;
  Backward rectify_backward;
  Backward rectify_bounded_backward;
  Backward sqrt_backward;

  // g *= f'(x), from the input. Unless `kept` is null, g becomes 0 wherever it is not positive.
  using BackwardFromInput = void (*)(const float* x, const float* kept, float* g, size_t n);
  BackwardFromInput square_backward;
  BackwardFromInput abs_backward;
};

}  // namespace lanemath
