// The convolution exports, one output and one tap at a time.
#include <lanemath/cpumath.h>

#include <algorithm>

namespace {

// Calls body(weight's index in the kernel, offset) for each live tap.
template <class Body>
[[gnu::always_inline]] inline void for_each_tap(const int* runs, int run_at, Body body) {
  const int* run = runs + run_at;
  const int count = run[1];
  if (run_at == 0) {
    for (int t = 0; t < count; ++t) body(t, run[2 + t]);
  } else {
    for (int t = 0; t < count; ++t) {
      if (run[2 + count + t] != 0) body(run[0] + t, run[2 + t]);
    }
  }
}

}  // namespace

void MatMulDU(bool add, const int* kernel_at, const int* base, const int* run_at, const int* runs,
              const float* w, const float* src, float* dst, int rows) {
  for (int r = 0; r < rows; ++r) {
    const float* kernel = w + kernel_at[r];
    const float* pixels = src + base[r];
    float sum = kernel[runs[1]];
    for_each_tap(runs, run_at != nullptr ? run_at[r] : 0,
                 [&](int k, int offset) { sum += kernel[k] * pixels[offset]; });
    dst[r] = add ? dst[r] + sum : sum;
  }
}

void MatMulTranDU(bool add, const int* kernel_at, const int* base, const int* run_at,
                  const int* runs, const float* w, const float* src, float* dst, int dst_len,
                  int rows) {
  if (!add) std::fill_n(dst, dst_len, 0.0F);
  for (int r = 0; r < rows; ++r) {
    const float* kernel = w + kernel_at[r];
    float* pixels = dst + base[r];
    const float error = src[r];
    for_each_tap(runs, run_at != nullptr ? run_at[r] : 0,
                 [=](int k, int offset) { pixels[offset] += kernel[k] * error; });
  }
}

void AddXYTranDU(float a, const float* x, const float* y, const int* kernel_at, const int* base,
                 const int* run_at, const int* runs, float* w, int rows) {
  for (int r = 0; r < rows; ++r) {
    float* kernel = w + kernel_at[r];
    const float* pixels = y + base[r];
    const float scale = a * x[r];
    for_each_tap(runs, run_at != nullptr ? run_at[r] : 0,
                 [=](int k, int offset) { kernel[k] += scale * pixels[offset]; });
    kernel[runs[1]] += scale;
  }
}

// Flattening compiles each of these without the tests for other runs.

[[gnu::flatten]] void MatMulCU(bool add, const int* kernel_at, const int* base, const int* runs,
                               const float* w, const float* src, float* dst, int rows) {
  MatMulDU(add, kernel_at, base, nullptr, runs, w, src, dst, rows);
}

[[gnu::flatten]] void MatMulTranCU(bool add, const int* kernel_at, const int* base, const int* runs,
                                   const float* w, const float* src, float* dst, int dst_len,
                                   int rows) {
  MatMulTranDU(add, kernel_at, base, nullptr, runs, w, src, dst, dst_len, rows);
}

[[gnu::flatten]] void AddXYTranCU(float a, const float* x, const float* y, const int* kernel_at,
                                  const int* base, const int* runs, float* w, int rows) {
  AddXYTranDU(a, x, y, kernel_at, base, nullptr, runs, w, rows);
}
