// Products of a dense matrix and a vector, and outer products added to a matrix.
#pragma once

#include "kernels/arguments/slots.h"
#include "kernels/arguments/strided.h"

namespace lanemath {

// For float and double. a is [rows][columns]. With beta = 0, y is not read.
template <class T>
struct MatrixVectorKernels {
  using Product = void (*)(Rows<const T> a, size_t rows, size_t columns, const T* x, T* y, T alpha,
                           T beta);
  Product multiply;             // y = alpha * a * x + beta * y
  Product multiply_transposed;  // y = alpha * transpose(a) * x + beta * y
};

struct DenseKernels {
  // a = beta * a + alpha * x * transpose(y), for a contiguous a whose columns are a multiple of 4
  void (*add_outer)(float* a, size_t rows, size_t columns, const float* x, const float* y,
                    float alpha, float beta);

  // The two products, with alpha = 1 and an x that is zero outside its slots. y has n elements,
  // a multiple of 4.
  using SlotProduct = void (*)(Rows<const float> a, const float* x, const Slots& slots, float* y,
                               size_t n, float beta);
  SlotProduct multiply_slots;
  SlotProduct multiply_transposed_slots;

  // a += alpha * x * transpose(y), only in the columns that y's slots name. rows is a multiple
  // of 4.
  void (*add_outer_slots)(Rows<float> a, size_t rows, const float* x, const float* y,
                          const Slots& slots, float alpha);
};

}  // namespace lanemath
