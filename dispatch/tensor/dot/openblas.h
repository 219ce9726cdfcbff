// OpenBLAS, loaded on first need. It only ever runs on the thread that calls it, so our own team
// decides how many threads work, and none of the host's settings has to change.
#pragma once

namespace lanemath {

// Its description of itself. Null if it is absent, switched off, slower than our own kernels or
// unsafe to use in this process.
const char* usable_openblas();

template <class T>
struct BlasOperand {
  const T* data;
  int stride;
  bool is_transposed;
};

// c = a * b, row-major.
template <class T>
struct BlasProduct {
  int rows;
  int columns;
  int depth;
  BlasOperand<T> a;
  BlasOperand<T> b;
  T* c;
  int c_stride;
};

// Only after usable_openblas() has found one.
void openblas_multiply(const BlasProduct<float>& product);
void openblas_multiply(const BlasProduct<double>& product);

}  // namespace lanemath
