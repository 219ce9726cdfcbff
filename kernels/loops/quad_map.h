// An elementwise loop shape like map.h's, for short arrays that are updated again and again, or
// whose operands must be gathered.
//
// It ends in quads and single floats, not in a masked vector, and it gathers into registers, not
// into a buffer. So a load can take its value from an earlier store, and need not wait for that to
// reach the cache.
#pragma once

#include "kernels/loops/map.h"
#include "kernels/simd/segments.h"

namespace lanemath::LANEMATH_LEVEL {

// Like Whole, for four floats.
struct OneQuad {
  size_t index;

  LANEMATH_INLINE Quad load(const float* array) const {
    return LANEMATH_LEVEL::load<float, 4>(array + index);
  }
  LANEMATH_INLINE void store(Quad v, float* array) const {
    LANEMATH_LEVEL::store(v, array + index);
  }
};

// One float, in a quad's first lane.
struct OneFloat {
  size_t index;

  LANEMATH_INLINE Quad load(const float* array) const { return Quad{array[index]}; }
  LANEMATH_INLINE void store(Quad v, float* array) const { array[index] = v[0]; }
};

// Calls body(at) for each whole vector, and then for each whole quad, of n floats.
template <class Body>
[[gnu::flatten]] LANEMATH_INLINE void for_each_vector_or_quad(size_t n, Body body) {
  size_t i = 0;
  for (; i + kLanes<float> <= n; i += kLanes<float>) {
    body(Whole<float>{i});
  }
  if constexpr (kQuads > 1) {
    for (; i + 4 <= n; i += 4) {
      body(OneQuad{i});
    }
  }
}

// Calls body(at) for each float that is left after those.
template <class Body>
[[gnu::flatten]] LANEMATH_INLINE void for_each_leftover(size_t n, Body body) {
  for (size_t i = n / 4 * 4; i < n; ++i) {
    body(OneFloat{i});
  }
}

// What at.load() would give from an array whose quad at i is quad_at(i). That is called in order.
template <class QuadAt>
LANEMATH_INLINE Quad gathered(OneQuad at, QuadAt quad_at) {
  return quad_at(at.index);
}

template <class QuadAt>
LANEMATH_INLINE Floats gathered(Whole<float> at, QuadAt quad_at) {
  Quad quads[kQuads];
  LANEMATH_UNROLL
  for (size_t k = 0; k < kQuads; ++k) {
    quads[k] = quad_at(at.index + 4 * k);
  }
  return join_quads(quads);
}

}  // namespace lanemath::LANEMATH_LEVEL
