// category2vec's steps, with its constants. <lanemath/vecopt.h> has the formulas.
#pragma once

#include "kernels/table.h"

namespace lanemath {

template <class T>
struct Category2vecKernels {
  void (*square)(size_t n, const T* x, T* y);
  void (*adagrad)(size_t n, T alpha, T g, const T* grad, T* state, T* vec);
  void (*adadelta)(size_t n, T g, const T* grad, T* state, T* vec);
  void (*adam)(size_t n, T g, const T* grad, T* state, T* vec);
};

}  // namespace lanemath
