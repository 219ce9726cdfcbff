// The sparse and CSR exports, as anyone would write them.
#include <lanemath/cpumath.h>

#include <algorithm>

void AddSU(const float* vals, const int* idx, float* dst, int n) {
  for (int i = 0; i < n; ++i) dst[idx[i]] += vals[i];
}

void AddScaleSU(float a, const float* vals, const int* idx, float* dst, int n) {
  for (int i = 0; i < n; ++i) dst[idx[i]] += a * vals[i];
}

float DotSU(const float* dense, const float* vals, const int* idx, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += dense[idx[i]] * vals[i];
  return sum;
}

void MulElementWiseSU(const float* x, const float* y, const int* idx, float* dst, int n) {
  for (int i = 0; i < n; ++i) dst[idx[i]] = x[idx[i]] * y[idx[i]];
}

void ZeroItemsU(float* dst, int /*dst_len*/, const int* idx, int n) {
  for (int i = 0; i < n; ++i) dst[idx[i]] = 0;
}

void ZeroMatrixItemsCore(float* dst, int /*dst_len*/, int cols, int stride, const int* idx, int n) {
  for (int i = 0; i < n; ++i) dst[idx[i] / cols * stride + idx[i] % cols] = 0;
}

void MatMulRU(bool add, const int* starts, const int* idx, const float* w, const float* src,
              float* dst, int rows) {
  for (int r = 0; r < rows; ++r) {
    float sum = add ? dst[r] : 0;
    for (int e = starts[r]; e < starts[r + 1]; ++e) sum += w[e] * src[idx[e]];
    dst[r] = sum;
  }
}

void MatMulTranRU(bool add, const int* starts, const int* idx, const float* w, const float* src,
                  float* dst, int dst_len, int rows) {
  if (!add) std::fill_n(dst, dst_len, 0.0F);
  for (int r = 0; r < rows; ++r) {
    const float x = src[r];
    for (int e = starts[r]; e < starts[r + 1]; ++e) dst[idx[e]] += w[e] * x;
  }
}

void AddXYTranRU(float a, const float* x, const float* y, const int* starts, const int* idx,
                 float* w, int rows, float decay) {
  for (int r = 0; r < rows; ++r) {
    const float scale = a * x[r];
    for (int e = starts[r]; e < starts[r + 1]; ++e) w[e] = (1 - decay) * w[e] + scale * y[idx[e]];
  }
}
