#include <lanemath/cpumath.h>

#include <numeric>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

constexpr float kScale = 0.75F;
constexpr float kThreshold = 0.4F;

double shrink(double v, double threshold) {
  return std::abs(v) > threshold ? v - (v > 0 ? threshold : -threshold) : 0;
}

// Runs update(v, w) on arrays of `size` elements, expecting it to add x[i] to element index[i].
template <class Update>
void check_update(Random& random, int size, const GuardedArray<float>& x,
                  const std::vector<int>& index, Placement placement, const Update& update) {
  const GuardedArray v(random.values(size), placement);
  const GuardedArray w(random.values(size), placement);
  std::vector<double> want_v(v.data(), v.data() + size);
  std::vector<double> want_w(w.data(), w.data() + size);
  for (std::size_t i = 0; i < index.size(); ++i) {
    want_v[index[i]] += double{kScale} * x[i];
    want_w[index[i]] = shrink(want_v[index[i]], kThreshold);
  }
  update(v.data(), w.data());
  require_close(v, want_v, {1e-6, 0});
  require_close(w, want_w, {1e-6, 0});
}

}  // namespace

TEST_CASE("SdcaL1UpdateU matches the reference", "[sdca]") {
  Random random(1);
  for (const int n : every_length()) {
    const GuardedArray x(random.values(n));
    std::vector<int> index(n);
    std::iota(index.begin(), index.end(), 0);
    for (const Placement placement : every_placement()) {
      CAPTURE(n, placement.offset);
      check_update(random, n, x, index, placement, [&](float* v, float* w) {
        SdcaL1UpdateU(kScale, x.data(), kThreshold, v, w, n);
      });
    }
  }
}

TEST_CASE("SdcaL1UpdateSU counts every entry, repeated or not", "[sdca]") {
  Random random(2);
  for (const int n : every_length()) {
    for (const int size : {n / 3 + 1, 20 * n + 1}) {
      CAPTURE(n, size);
      const GuardedArray x(random.values(n));
      std::vector<int> index(n);
      for (int& j : index) {
        j = random.integer(0, size - 1);
      }
      if (random.flag()) {
        std::sort(index.begin(), index.end());
      }
      check_update(random, size, x, index, kAtEnd, [&](float* v, float* w) {
        SdcaL1UpdateSU(kScale, x.data(), GuardedArray(index).data(), kThreshold, v, w, n);
      });
    }
  }
}

TEST_CASE("SDCA shrinks NaN to 0, for any threshold", "[sdca]") {
  const std::vector<float> x = {kNan, kInfinity, -kInfinity, 1, -1, 3, -3, 0.5F, kNan};
  const std::vector<int> index = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  for (const float threshold : {1.0F, 0.0F, -1.0F, kInfinity, kNan}) {
    CAPTURE(threshold);
    std::vector<double> want;
    for (const float value : x) {
      want.push_back(shrink(value, threshold));
    }
    std::vector<float> v(9);
    std::vector<float> w(9, 7);
    SdcaL1UpdateU(1, x.data(), threshold, v.data(), w.data(), 9);
    require_close(w, want, {0, 0});

    v.assign(9, 0);
    w.assign(9, 7);
    SdcaL1UpdateSU(1, x.data(), index.data(), threshold, v.data(), w.data(), 9);
    require_close(w, want, {0, 0});
  }
}

TEST_CASE("SdcaL1UpdateU may write w over its source", "[sdca]") {
  std::vector<float> x(37, 2);
  std::vector<float> v(37, 1);
  SdcaL1UpdateU(2, x.data(), 1, v.data(), x.data(), 37);
  REQUIRE(v == std::vector<float>(37, 5));
  REQUIRE(x == std::vector<float>(37, 4));
}
