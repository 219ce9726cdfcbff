#include <lanemath/cpumath.h>

#include <climits>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

constexpr int kDense = 50;  // so short that indices repeat often
constexpr Tolerance kSparseTolerance{1e-5, 1e-6};

}  // namespace

TEST_CASE("The sparse vector functions match the reference", "[sparse]") {
  Random random(1);
  for (const int n : every_length()) {
    CAPTURE(n);
    const Placement placement = n % 3 == 0 ? Placement{false, n % 16U} : kAtEnd;
    const GuardedArray idx(random.indices(n, kDense), placement);
    const GuardedArray vals(random.values(n), placement);
    const GuardedArray x(random.values(kDense), placement);
    const auto y = random.values(kDense);
    double dot = 0;
    std::vector<double> sum(y.begin(), y.end());
    auto scaled_sum = sum;
    auto product = sum;
    auto zeroed = sum;
    for (int i = 0; i < n; ++i) {
      const int j = idx[i];
      dot += double{x[j]} * vals[i];
      sum[j] += vals[i];
      scaled_sum[j] += 0.3 * vals[i];
      product[j] = double{x[j]} * y[j];
      zeroed[j] = 0;
    }
    const auto after = [&](const auto& call) {
      const GuardedArray dst(y, placement);
      call(dst.data());
      return dst.values();
    };
    REQUIRE(is_close(DotSU(x.data(), vals.data(), idx.data(), n), dot, kSparseTolerance));
    require_close(after([&](float* dst) { AddSU(vals.data(), idx.data(), dst, n); }), sum,
                  kSparseTolerance);
    require_close(after([&](float* dst) { AddScaleSU(0.3F, vals.data(), idx.data(), dst, n); }),
                  scaled_sum, kSparseTolerance);
    require_close(
        after([&](float* dst) { MulElementWiseSU(x.data(), y.data(), idx.data(), dst, n); }),
        product, {0, 1e-7});
    require_close(after([&](float* dst) { ZeroItemsU(dst, kDense, idx.data(), n); }), zeroed,
                  {0, 0});
  }
}

TEST_CASE("A million indexed terms sum to within 2e-5", "[sparse][csr]") {
  constexpr int kCount = 1'000'003;
  const std::vector<float> vals(kCount, 0.1F);
  std::vector<int> idx(kCount, 0);
  idx.back() = 1;
  const float dense[] = {1, 1000};
  const int starts[] = {0, kCount};
  std::vector<float> sums{DotSU(dense, vals.data(), idx.data(), kCount), 0};
  MatMulRU(false, starts, idx.data(), vals.data(), dense, &sums[1], 1);
  require_close(sums, std::vector(2, 100'100.2), {0, 2e-5});
}

TEST_CASE("Every update of a repeated index counts", "[sparse]") {
  for (int n = 1; n <= 20; ++n) {
    const std::vector<float> ones(n, 1);
    const std::vector<int> idx(n, 0);
    float sum = 0;
    AddSU(ones.data(), idx.data(), &sum, n);
    AddScaleSU(2, ones.data(), idx.data(), &sum, n);
    CHECK(sum == 3 * n);
  }
}

TEST_CASE("MulElementWiseSU works in place, one entry after another", "[sparse]") {
  const std::vector<float> x{2, 3, 5};
  std::vector<float> y{1, 1, 1};
  const std::vector<int> idx{0, 2, 0, 0, 2};
  MulElementWiseSU(x.data(), y.data(), idx.data(), y.data(), 5);
  CHECK(y == std::vector<float>{8, 1, 25});
}

TEST_CASE("A sparse vector meets only the NaN and infinities at its indices", "[sparse]") {
  constexpr int kEntries = 15;
  for (int i = 0; i < kEntries; ++i) {
    std::vector<float> dense{kNan, 1, kInfinity};
    std::vector<float> vals(kEntries, 1);
    std::vector<int> idx(kEntries, 1);
    CHECK(DotSU(dense.data(), vals.data(), idx.data(), kEntries) == kEntries);
    idx[i] = 2;
    CHECK(DotSU(dense.data(), vals.data(), idx.data(), kEntries) == kInfinity);
    vals[i] = kInfinity;
    AddScaleSU(0, vals.data(), idx.data(), dense.data(), kEntries);
    require_close(dense, std::vector{kNan, 1.0F, kNan}, {0, 0});
  }
}

TEST_CASE("ZeroMatrixItemsCore skips the padding of each row", "[sparse]") {
  Random random(2);
  for (int cols = 1; cols <= 110; ++cols) {
    const int stride = cols + random.integer(0, 7);
    const GuardedArray idx(random.indices(cols + 20, 6 * cols));
    std::vector<float> want(6UL * stride, kNan);
    const GuardedArray dst(want);
    for (const int index : idx.values()) {
      want[index / cols * stride + index % cols] = 0;
    }
    ZeroMatrixItemsCore(dst.data(), 6 * stride, cols, stride, idx.data(), cols + 20);
    require_close(dst, want, {0, 0});
  }
}

TEST_CASE("A sparse vector of no entries does nothing", "[sparse]") {
  for (const int n : {0, -1, INT_MIN}) {
    AddSU(nullptr, nullptr, nullptr, n);
    AddScaleSU(1, nullptr, nullptr, nullptr, n);
    MulElementWiseSU(nullptr, nullptr, nullptr, nullptr, n);
    ZeroItemsU(nullptr, 0, nullptr, n);
    ZeroMatrixItemsCore(nullptr, 0, 1, 1, nullptr, n);
    ZeroMatrixItemsCore(nullptr, 0, n, 1, nullptr, 1);
    CHECK(DotSU(nullptr, nullptr, nullptr, n) == 0);
  }
}
