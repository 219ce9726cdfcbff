#include <lanemath/cpumath.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace {

float dot(const float* x, const float* y, int n) { return std::inner_product(x, x + n, y, 0.0F); }

void adagrad(float g, float& weight, float& square, float rate) {
  square += g * g;
  weight -= rate * g / std::sqrt(square);
}

}  // namespace

// NOLINTBEGIN(readability-non-const-parameter): the prototypes are the original's.
void CalculateIntermediateVariablesNative(int fields, int dim, int n, int* field, int* feature,
                                          float* value, float* linear, float* latent, float* sums,
                                          float* response) {
  const int width = fields * dim;
  std::fill_n(sums, fields * width, 0.0F);
  float total = 0;
  for (int i = 0; i < n; ++i) {
    const float x = value[i];
    const float* row = latent + feature[i] * width;
    const float* own = row + field[i] * dim;
    total += x * linear[feature[i]] - x * x * dot(own, own, dim) / 2;
    for (int k = 0; k < width; ++k) sums[field[i] * width + k] += x * row[k];
  }
  for (int f = 0; f < fields; ++f) {
    for (int h = f; h < fields; ++h) {
      const float product = dot(sums + f * width + h * dim, sums + h * width + f * dim, dim);
      total += h == f ? product / 2 : product;
    }
  }
  *response = total;
}

void CalculateGradientAndUpdateNative(float l2_linear, float l2_latent, float rate, int fields,
                                      int dim, float weight, int n, int* field, int* feature,
                                      float* value, float* sums, float slope, float* linear,
                                      float* latent, float* linear_g2, float* latent_g2) {
  for (int i = 0; i < n; ++i) {
    const int f = field[i];
    const int j = feature[i];
    const float x = value[i];
    adagrad(weight * (l2_linear * linear[j] + slope * x), linear[j], linear_g2[j], rate);
    for (int h = 0; h < fields; ++h) {
      for (int k = 0; k < dim; ++k) {
        const int e = (j * fields + h) * dim + k;
        const float q = sums[(h * fields + f) * dim + k] - (h == f ? x * latent[e] : 0);
        adagrad(weight * (l2_latent * latent[e] + slope * x * q), latent[e], latent_g2[e], rate);
      }
    }
  }
}
// NOLINTEND(readability-non-const-parameter)
