#include "kernels/vector.h"

#include "kernels/map.h"
#include "kernels/simd/arithmetic.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

void add_scaled(float a, const float* x, float* y, size_t n) {
  for_each_vector<float>(
      n, [=](auto at) { at.store(mul_add(broadcast(a), at.load(x), at.load(y)), y); });
}

}  // namespace

template <>
VectorKernels table<VectorKernels, kLevel>(Extensions /*unused*/) {
  return {.add_scaled = add_scaled};
}

}  // namespace lanemath
