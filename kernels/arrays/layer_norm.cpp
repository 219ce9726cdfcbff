#include "kernels/arrays/layer_norm.h"

#include "kernels/loops/map.h"
#include "kernels/simd/across.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

void layer_norm(const float* x, const float* weight, const float* bias, float* y, size_t n,
                float epsilon, float origin) {
  const auto count = static_cast<float>(n);

  Floats sum{};
  for_each_vector<float>(n, [&](auto at) { sum += at.or_else(at.load(x) - origin, 0); });
  const float mean = sum_lanes(sum) / count;

  // A second pass, because the mean of the squares would cancel when the mean is large.
  Floats squares{};
  for_each_vector<float>(n, [&](auto at) {
    const Floats deviation = at.or_else(at.load(x) - origin - mean, 0);
    squares = mul_add(deviation, deviation, squares);
  });
  const float scale = 1 / __builtin_sqrtf(sum_lanes(squares) / count + epsilon);

  for_each_vector<float>(n, [&](auto at) {
    const Floats gain = weight != nullptr ? at.load(weight) : Floats{} + 1;
    const Floats offset = bias != nullptr ? at.load(bias) : Floats{};
    at.store(mul_add((at.load(x) - origin - mean) * scale, gain, offset), y);
  });
}

}  // namespace

template <>
LayerNormKernels table<LayerNormKernels, kLevel>(Extensions /*unused*/) {
  return {.layer_norm = layer_norm};
}

}  // namespace lanemath
