// What tensor products need beside the GEMM micro-kernels.
#pragma once

#include "kernels/gemm/gemm.h"
#include "kernels/table.h"

namespace lanemath {

// Element (i, j) is at data[i * row_stride + j * column_stride].
template <class T>
struct Matrix {
  T* data;
  int64_t row_stride;
  int64_t column_stride;
};

template <class T>
struct TensorKernelsOf {
  // Copies a matrix into strips, laid out as in Strips. It writes the last strip whole.
  void (*pack)(size_t rows, size_t columns, const Matrix<const T>& from, T* to, size_t stride,
               size_t step);

  // y[i * y_step] = factor * x[i * x_step]. The two may be the very same vector.
  void (*scale)(size_t n, T factor, const T* x, int64_t x_step, T* y, int64_t y_step);
};

// The unsigned types serve the signed ones too.
struct TensorKernels : TensorKernelsOf<uint8_t>,
                       TensorKernelsOf<uint16_t>,
                       TensorKernelsOf<uint32_t>,
                       TensorKernelsOf<uint64_t>,
                       TensorKernelsOf<float>,
                       TensorKernelsOf<double> {};

}  // namespace lanemath
