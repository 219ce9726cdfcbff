#include <lanemath/cpumath.h>

#include <cmath>
#include <cstddef>

namespace {

float shrink(float v, float threshold) {
  return std::abs(v) > threshold ? v - std::copysign(threshold, v) : 0;
}

void adadelta(float g, float& w, float& g2, float& u2, float decay, float eps) {
  g2 = decay * g2 + (1 - decay) * g * g;
  const float u = g * std::sqrt((u2 + eps) / (g2 + eps));
  w += u;
  u2 = decay * u2 + (1 - decay) * u * u;
}

}  // namespace

void SdcaL1UpdateU(float a, const float* src, float threshold, float* v, float* w, int n) {
  for (int i = 0; i < n; ++i) {
    v[i] += a * src[i];
    w[i] = shrink(v[i], threshold);
  }
}

void SdcaL1UpdateSU(float a, const float* vals, const int* idx, float threshold, float* v, float* w,
                    int n) {
  for (int i = 0; i < n; ++i) {
    v[idx[i]] += a * vals[i];
    w[idx[i]] = shrink(v[idx[i]], threshold);
  }
}

void AddXYTranGradRU(const float* x, const float* y, const int* starts, const int* idx, float* w,
                     float* g2, float* u2, float decay, float eps, int rows) {
  for (int r = 0; r < rows; ++r) {
    for (int e = starts[r]; e < starts[r + 1]; ++e) {
      adadelta(x[r] * y[idx[e]], w[e], g2[e], u2[e], decay, eps);
    }
  }
}

void AddXYTranGradPA(const float* x, const int* pos, const float* vals, int origin, int first,
                     int end, float* w, float* g2, float* u2, float decay, float eps, int rows,
                     int cols) {
  for (std::ptrdiff_t r = 0; r < rows; ++r) {
    for (int k = first; k < end; ++k) {
      const int slot = pos[k] - origin;
      const std::ptrdiff_t e = r * cols + slot;
      adadelta(x[r] * vals[slot], w[e], g2[e], u2[e], decay, eps);
    }
  }
}
