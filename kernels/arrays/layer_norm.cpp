#include "kernels/arrays/layer_norm.h"

#include "kernels/loops/map.h"
#include "kernels/simd/across.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

void layer_norm(const float* x, const float* weight, const float* bias, float* y, size_t n) {
  constexpr float kEpsilon = 1e-5F;
  const auto count = static_cast<float>(n);

  Floats sum{};
  for_each_vector<float>(n, [&](auto at) { sum += at.load(x); });
  const float mean = sum_lanes(sum) / count;

  // A second pass, because the mean of the squares would cancel when the mean is large.
  Floats squares{};
  for_each_vector<float>(n, [&](auto at) {
    const Floats deviation = at.or_else(at.load(x) - mean, 0);
    squares = mul_add(deviation, deviation, squares);
  });
  const float scale = 1 / __builtin_sqrtf(sum_lanes(squares) / count + kEpsilon);

  for_each_vector<float>(n, [&](auto at) {
    at.store(mul_add((at.load(x) - mean) * scale, at.load(weight), at.load(bias)), y);
  });
}

}  // namespace

template <>
LayerNormKernels table<LayerNormKernels, kLevel>(Extensions /*unused*/) {
  return {.layer_norm = layer_norm};
}

}  // namespace lanemath
