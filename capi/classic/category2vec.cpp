#include "kernels/classic/category2vec.h"

#include <lanemath/vecopt.h>

#include "capi/classic/cpumath/counts.h"
#include "dispatch/os/os.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/resolver.h"
#include "kernels/arrays/elementwise.h"

using namespace lanemath;

namespace {

constexpr const auto& kFloatSteps = kernels<Category2vecKernels<float>>;
constexpr const auto& kDoubleSteps = kernels<Category2vecKernels<double>>;

// An empty row still counts a step, but a negative length does not say where the counters are.
template <class T>
void adam(int n, T g, const T* grad, T* state, T* vec) {
  if (n >= 0) {
    kernels<Category2vecKernels<T>>.adam(exact(n), g, grad, state, vec);
  }
}

}  // namespace

void lib_xsq_seq(int n, float* x, float* y) { kFloatSteps.square(exact(n), x, y); }
void lib_xsq_avx(int n, float* x, float* y) { kFloatSteps.square(exact(n), x, y); }
void lib_xsq_f64(int n, double* x, double* y) { kDoubleSteps.square(exact(n), x, y); }

void lib_sgd_avx(int n, float alpha, float* grad, float* vec) {
  kernels<ScaleKernels<float>>.add_scaled(alpha, grad, vec, vec, exact(n));
}

void lib_sgd_f64(int n, double alpha, double* grad, double* vec) {
  kernels<ScaleKernels<double>>.add_scaled(alpha, grad, vec, vec, exact(n));
}

void lib_adagrad_seq(int n, float alpha, float g, float* grad, float* state, float* vec) {
  kFloatSteps.adagrad(exact(n), alpha, g, grad, state, vec);
}

void lib_adagrad_avx(int n, float alpha, float g, float* grad, float* state, float* vec) {
  kFloatSteps.adagrad(exact(n), alpha, g, grad, state, vec);
}

void lib_adagrad_avx_nostack(int n, float alpha, float g, float* grad, float* state, float* vec) {
  kFloatSteps.adagrad(exact(n), alpha, g, grad, state, vec);
}

void lib_adagrad_f64(int n, double alpha, double g, double* grad, double* state, double* vec) {
  kDoubleSteps.adagrad(exact(n), alpha, g, grad, state, vec);
}

void lib_adadelta_seq(int n, float g, float* grad, float* state, float* vec) {
  kFloatSteps.adadelta(exact(n), g, grad, state, vec);
}

void lib_adadelta_avx(int n, float g, float* grad, float* state, float* vec) {
  kFloatSteps.adadelta(exact(n), g, grad, state, vec);
}

void lib_adadelta_f64(int n, double g, double* grad, double* state, double* vec) {
  kDoubleSteps.adadelta(exact(n), g, grad, state, vec);
}

void lib_adam_seq(int n, float g, float* grad, float* state, float* vec) {
  adam(n, g, grad, state, vec);
}

void lib_adam_avx(int n, float g, float* grad, float* state, float* vec) {
  adam(n, g, grad, state, vec);
}

void lib_adam_f64(int n, double g, double* grad, double* state, double* vec) {
  adam(n, g, grad, state, vec);
}

void* lib_aligned_array(size_t count, size_t element_size) {
  constexpr size_t kSpare = 32;
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, element_size, &bytes) || bytes > kMaxBytes) {
    return nullptr;
  }
  return os::allocate_aligned(kCacheLine, round_up(bytes + kSpare, kCacheLine));
}

void lib_free_array(void* array) { os::free_aligned(array); }
