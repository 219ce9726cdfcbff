#include "kernels/sdca.h"

#include "kernels/gather.h"
#include "kernels/update_rules.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// NaN gives 0.
template <class V>
LANEMATH_INLINE V shrink(V v, float threshold) {
  const V limit = broadcast<float, kLanesOf<V>>(threshold);
  return abs(v) > limit ? v - flip_sign(limit, v) : V{};
}

void dense(float a, const float* x, float threshold, float* v, float* w, size_t n) {
  for_each_aligned_vector(n, v, [=](auto at) {
    const auto sum = scale_add(a, at.load(x), at.load(v));
    at.store(sum, v);
    at.store(shrink(sum, threshold), w);
  });
}

void sparse(float a, const float* x, const int* index, float threshold, float* v, float* w,
            size_t n) {
  // The sums are taken one by one, so that a repeated index counts.
  const auto add = [=](size_t i) { return v[index[i]] = mul_add(a, x[i], v[index[i]]); };
  const auto four = [=](size_t i) {
    const Quad shrunk = shrink(Quad{add(i), add(i + 1), add(i + 2), add(i + 3)}, threshold);
    LANEMATH_UNROLL
    for (size_t k = 0; k < 4; ++k) {
      w[index[i + k]] = shrunk[k];
    }
  };
  for_each_quad(n, four, [=](size_t i) { w[index[i]] = shrink(Quad{add(i)}, threshold)[0]; });
}

}  // namespace

template <>
SdcaKernels table<SdcaKernels, kLevel>(Extensions /*unused*/) {
  return {.dense = dense, .sparse = sparse};
}

}  // namespace lanemath
