// Softmax and its logarithm. The output y may be the very same array as x.
//
// Every layout takes three passes: for the largest element, for the terms and their sum, and to
// normalize. A NaN, +infinity, or nothing but -infinity makes its whole group NaN.
#pragma once

#include "kernels/table.h"

namespace lanemath {

template <class T>
struct SoftmaxSteps {
  // `count` groups of n > 0 elements. A group's result does not depend on `count`, nor on its
  // place.
  using Groups = void (*)(const T* x, int64_t x_stride, T* y, int64_t y_stride, size_t n,
                          size_t count);
  Groups rows;        // element i of group g is x[g * stride + i]
  Groups short_rows;  // the same, with a lane for each row, for n <= longest_short_row
  Groups columns;     // element i of group g is x[i * stride + g]
  size_t longest_short_row;

  // The three passes over a group that comes in pieces of n > 0. The second leaves unfinished
  // values in y, and returns its piece's part of the sum.
  T (*largest)(const T* x, size_t n);
  T (*exponentiate)(const T* x, T* y, size_t n, T largest);
  void (*normalize)(T* y, size_t n, T sum);
};

template <class T>
struct SoftmaxKernels {
  SoftmaxSteps<T> plain;
  SoftmaxSteps<T> logarithm;
};

}  // namespace lanemath
