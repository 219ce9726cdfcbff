#include "kernels/classic/sdca.h"

#include "kernels/loops/gather.h"
#include "kernels/loops/quad_map.h"
#include "kernels/math/update_rules.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// v - x. The adders, which also take minima and maxima, set the pace.
template <class V>
LANEMATH_INLINE V subtract(V v, float x) {
  if constexpr (kMultipliersCanAdd) {
    return scale_add(1, v, V{} - x);
  } else {
    return v - x;
  }
}

// Calls update(shrink), where shrink(v) gives a vector of w. NaN shrinks to 0.
template <class Update>
[[gnu::flatten]] LANEMATH_INLINE void with_shrink(float threshold, Update update) {
  if (threshold < 0) [[unlikely]] {
    update([=]<class V>(V v) { return abs(v) >= 0 ? v - flip_sign(V{} + threshold, v) : V{}; });
  } else {
    update([=]<class V>(V v) { return max(subtract(v, threshold), min(v + threshold, V{})); });
  }
}

void dense(float a, const float* x, float threshold, float* v, float* w, size_t n) {
  constexpr size_t kShort = 128;
  with_shrink(threshold, [=](auto shrink) {
    const auto update = [=](auto at) {
      const auto sum = scale_add(a, at.load(x), at.load(v));
      at.store(sum, v);
      at.store(shrink(sum), w);
    };
    if (n < kShort) {
      for_each_vector_or_quad(n, update);
      for_each_leftover(n, update);
    } else {
      for_each_aligned_vector(n, v, update);
    }
  });
}

void sparse(float a, const float* x, const int* index, float threshold, float* v, float* w,
            size_t n) {
  // The sums are taken one by one, so that a repeated index counts.
  const auto add = [=](size_t i) { return v[index[i]] = mul_add(a, x[i], v[index[i]]); };
  with_shrink(threshold, [=](auto shrink) {
    const auto four = [=](size_t i) {
      const Quad shrunk = shrink(Quad{add(i), add(i + 1), add(i + 2), add(i + 3)});
      LANEMATH_UNROLL
      for (size_t k = 0; k < 4; ++k) {
        w[index[i + k]] = shrunk[k];
      }
    };
    for_each_quad(n, four, [=](size_t i) { w[index[i]] = shrink(Quad{add(i)})[0]; });
  });
}

}  // namespace

template <>
SdcaKernels table<SdcaKernels, kLevel>(Extensions /*unused*/) {
  return {.dense = dense, .sparse = sparse};
}

}  // namespace lanemath
