// The pooling and normalization exports, one output and one tap at a time. Unlike Lanemath's, these
// maxima spend nothing on NaN.
#include <lanemath/cpumath.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace {

std::span<const int> window(const int* window_at, const int* windows, int r) {
  const int* at = windows + (window_at != nullptr ? window_at[r] : 0);
  return {at + 1, at + 1 + at[0]};
}

float sum_of_squares(const float* pixels, std::span<const int> offsets) {
  float sum = 0;
  for (const int offset : offsets) sum += pixels[offset] * pixels[offset];
  return sum;
}

}  // namespace

void MeanU(bool add, const int* base, const int* window_at, const int* windows, const float* x,
           float* dst, int rows) {
  for (int r = 0; r < rows; ++r) {
    const auto offsets = window(window_at, windows, r);
    float sum = 0;
    for (const int offset : offsets) sum += x[base[r] + offset];
    const float mean = sum / static_cast<float>(std::ssize(offsets));
    dst[r] = add ? dst[r] + mean : mean;
  }
}

void MaxU(bool add, const int* base, const int* window_at, const int* windows, const float* x,
          float* dst, int rows) {
  for (int r = 0; r < rows; ++r) {
    const auto offsets = window(window_at, windows, r);
    float best = x[base[r] + offsets[0]];
    for (const int offset : offsets.subspan(1)) best = std::max(best, x[base[r] + offset]);
    dst[r] = add ? dst[r] + best : best;
  }
}

void MeanBackU(bool add, const int* base, const int* window_at, const int* windows,
               const float* err, float* dst, int dst_len, int rows) {
  if (!add) std::fill_n(dst, dst_len, 0.0F);
  for (int r = 0; r < rows; ++r) {
    const auto offsets = window(window_at, windows, r);
    const float share = err[r] / static_cast<float>(std::ssize(offsets));
    for (const int offset : offsets) dst[base[r] + offset] += share;
  }
}

void MaxBackU(bool add, const int* base, const int* window_at, const int* windows, const float* err,
              float* dst, const float* x, int dst_len, int rows) {
  if (!add) std::fill_n(dst, dst_len, 0.0F);
  for (int r = 0; r < rows; ++r) {
    const auto offsets = window(window_at, windows, r);
    int winner = base[r] + offsets[0];
    float best = x[winner];
    for (const int offset : offsets.subspan(1)) {
      if (x[base[r] + offset] > best) {
        winner = base[r] + offset;
        best = x[winner];
      }
    }
    dst[winner] += err[r];
  }
}

void RespNormU(bool add, float alpha, float beta, bool full, float shift, const int* base,
               const int* window_at, const int* windows, const float* x, float* dst, int rows) {
  for (int r = 0; r < rows; ++r) {
    const auto offsets = window(window_at, windows, r);
    const float s = alpha / static_cast<float>(full ? windows[0] : std::ssize(offsets));
    const float d = shift + s * sum_of_squares(x + base[r], offsets);
    const float result = x[base[r]] * std::pow(d, -beta);
    dst[r] = add ? dst[r] + result : result;
  }
}

void RespNormBackU(bool add, float alpha, float beta, bool full, float shift, const int* base,
                   const int* window_at, const int* windows, const float* err, float* dst,
                   const float* x, int dst_len, int rows) {
  if (!add) std::fill_n(dst, dst_len, 0.0F);
  for (int r = 0; r < rows; ++r) {
    const auto offsets = window(window_at, windows, r);
    const float s = alpha / static_cast<float>(full ? windows[0] : std::ssize(offsets));
    const float d = shift + s * sum_of_squares(x + base[r], offsets);
    const float direct = err[r] * std::pow(d, -beta);
    const float through_d = 2 * s * beta * x[base[r]] * direct / d;
    for (const int offset : offsets) dst[base[r] + offset] -= through_d * x[base[r] + offset];
    dst[base[r]] += direct;
  }
}
