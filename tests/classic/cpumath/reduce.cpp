#include <lanemath/cpumath.h>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

constexpr float kMean = 9;  // further from zero than from any value, so padding would show

// An export, as the sum or the largest of term(x, y).
struct Reduction {
  const char* name;
  float (*call)(const float* x, const float* y, int n);
  double (*term)(double x, double y);
  bool largest = false;
};

template <auto function>
float of_x(const float* x, const float* /*y*/, int n) {
  return function(x, n);
}

template <auto function>
float around_mean(const float* x, const float* /*y*/, int n) {
  return function(kMean, x, n);
}

double magnitude(double x, double /*y*/) { return std::abs(x); }
double deviation(double x, double /*y*/) { return std::abs(x - kMean); }

const Reduction kReductions[] = {
    {"Sum", of_x<Sum>, [](double x, double) { return x; }},
    {"SumSqU", of_x<SumSqU>, [](double x, double) { return x * x; }},
    {"SumSqDiffU", around_mean<SumSqDiffU>,
     [](double x, double) { return (x - kMean) * (x - kMean); }},
    {"SumAbsU", of_x<SumAbsU>, magnitude},
    {"SumAbsDiffU", around_mean<SumAbsDiffU>, deviation},
    {"MaxAbsU", of_x<MaxAbsU>, magnitude, true},
    {"MaxAbsDiffU", around_mean<MaxAbsDiffU>, deviation, true},
    {"DotU", DotU, [](double x, double y) { return x * y; }},
    {"Dist2", Dist2, [](double x, double y) { return (x - y) * (x - y); }},
};

double reference(const Reduction& reduction, const std::vector<float>& x,
                 const std::vector<float>& y) {
  double result = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double term = reduction.term(x[i], y[i]);
    result = reduction.largest ? std::max(result, term) : result + term;
  }
  return result;
}

// The result at every placement of x.
std::vector<float> at_every_address(const Reduction& reduction, const std::vector<float>& x,
                                    const std::vector<float>& y) {
  const GuardedArray second(y, x.size() % 2 == 0 ? kAtEnd : kAtStart);
  std::vector<float> results;
  for (const Placement placement : every_placement()) {
    results.push_back(reduction.call(GuardedArray(x, placement).data(), second.data(),
                                     static_cast<int>(x.size())));
  }
  return results;
}

}  // namespace

TEST_CASE("reductions take every term once, at every length and address", "[reduce]") {
  Random random(1);
  for (const int n : every_length()) {
    const auto x = random.whole_numbers(n);
    const auto y = random.whole_numbers(n);
    for (const Reduction& reduction : kReductions) {
      CAPTURE(reduction.name, n);
      const auto results = at_every_address(reduction, x, y);
      require_close(results, std::vector(results.size(), reference(reduction, x, y)), {0, 0});
    }
  }
}

TEST_CASE("a reduction's bits do not depend on its address", "[reduce]") {
  Random random(2);
  for (const int n : {13, 100, 128, 500, 2048, 32771}) {
    const auto x = random.values(n);
    const auto y = random.values(n);
    for (const Reduction& reduction : kReductions) {
      CAPTURE(reduction.name, n);
      const auto results = at_every_address(reduction, x, y);
      CHECK(same_bits(results, std::vector(results.size(), results[0])));
      CHECK(is_close(results[0], reference(reduction, x, y), {1e-4, 1e-5}));
    }
  }
}

TEST_CASE("NaN, infinity or the largest value counts wherever it stands", "[reduce]") {
  for (const int n : {3, 21, 150}) {
    const std::vector ones(n, 1.0F);
    const GuardedArray x(ones, {false, 5});
    for (const Reduction& reduction : kReductions) {
      for (const float special : {kNan, -kNan, -kInfinity, -100.0F}) {
        CAPTURE(reduction.name, n, special);
        std::vector<float> results;
        std::vector<double> want;
        for (int i = 0; i < n; ++i) {
          x[i] = special;
          results.push_back(reduction.call(x.data(), ones.data(), n));
          if (i == 0) {
            want.assign(n, std::isnan(special) ? kNan : reference(reduction, x.values(), ones));
          }
          x[i] = 1;
        }
        require_close(results, want, {0, 0});
      }
    }
  }
}

TEST_CASE("a million terms sum to within 2e-5", "[reduce]") {
  constexpr int kCount = 1'000'000;
  const std::vector tenths(kCount, 0.1F);
  const std::vector ones(kCount, 1.0F);
  for (const Reduction& reduction : kReductions) {
    CAPTURE(reduction.name);
    const double want = reduction.term(0.1F, 1) * (reduction.largest ? 1 : kCount);
    CHECK(is_close(reduction.call(tenths.data(), ones.data(), kCount), want, {0, 2e-5}));
  }
}

TEST_CASE("small terms still count after the sum has reached 2^24", "[reduce]") {
  std::vector values(1 << 20, 1.0F);
  std::fill_n(values.begin(), 128, 0x1p24F);  // fills every lane of every accumulator
  CHECK(is_close(Sum(values.data(), 1 << 20), 0x1p31 + 0x1p20, {0, 2e-5}));
}

TEST_CASE("every name of the sum is the same function", "[reduce]") {
  const GuardedArray x(Random(3).values(200), {false, 1});
  for (const auto sum : {SumU, SumA, SumX}) {
    CHECK(sum(x.data(), 200) == Sum(x.data(), 200));
  }
}

TEST_CASE("a reduction of nothing is 0", "[reduce]") {
  for (const Reduction& reduction : kReductions) {
    CAPTURE(reduction.name);
    CHECK(reduction.call(nullptr, nullptr, 0) == 0);
    CHECK(reduction.call(nullptr, nullptr, -1) == 0);
  }
}
