#include <lanemath/cpumath.h>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

// An export, as dst = formula(x, y, dst).
struct Update {
  const char* name;
  void (*call)(const float* x, const float* y, float* dst, int n);
  double (*formula)(double x, double y, double dst);
};

template <auto function>
Update scaling(const char* name) {
  return {name, [](auto, auto, auto dst, int n) { function(3, dst, n); },
          [](auto, auto, auto dst) { return 3 * dst; }};
}

template <auto function>
Update adding(const char* name) {
  return {name, [](auto x, auto, auto dst, int n) { function(x, dst, n); },
          [](auto x, auto, auto dst) { return dst + x; }};
}

template <auto function>
Update adding_scaled(const char* name) {
  return {name, [](auto x, auto, auto dst, int n) { function(3, x, dst, n); },
          [](auto x, auto, auto dst) { return dst + 3 * x; }};
}

// The first five reach every kernel between them.
constexpr int kDistinct = 5;

std::vector<Update> updates() {
  return {
      scaling<Scale>("Scale"),
      adding_scaled<AddScaleU>("AddScaleU"),
      {"AddScaleCopyU", [](auto x, auto y, auto dst, int n) { AddScaleCopyU(3, x, y, dst, n); },
       [](auto x, auto y, auto) { return 3 * x + y; }},
      {"ScaleAddU", [](auto, auto, auto dst, int n) { ScaleAddU(3, 5, dst, n); },
       [](auto, auto, auto dst) { return 3 * (dst + 5); }},
      {"MulElementWiseU", MulElementWiseU, [](auto x, auto y, auto) { return x * y; }},
      {"AddScalarU", [](auto, auto, auto dst, int n) { AddScalarU(3, dst, n); },
       [](auto, auto, auto dst) { return dst + 3; }},
      {"ScaleSrcU", [](auto x, auto, auto dst, int n) { ScaleSrcU(-3, x, dst, n); },
       [](auto x, auto, auto) { return -3 * x; }},
      scaling<ScaleU>("ScaleU"),
      scaling<ScaleA>("ScaleA"),
      scaling<ScaleX>("ScaleX"),
      adding<AddU>("AddU"),
      adding<AddA>("AddA"),
      adding<AddX>("AddX"),
      adding_scaled<AddScaleA>("AddScaleA"),
      adding_scaled<AddScaleX>("AddScaleX"),
  };
}

// The arrays may be the same ones.
void check(const Update& update, const GuardedArray<float>& x, const GuardedArray<float>& y,
           const GuardedArray<float>& dst) {
  std::vector<double> want(dst.size());
  for (std::size_t i = 0; i < want.size(); ++i) {
    want[i] = update.formula(x[i], y[i], dst[i]);
  }
  update.call(x.data(), y.data(), dst.data(), static_cast<int>(dst.size()));
  require_close(dst, want, {0, 0});
}

}  // namespace

TEST_CASE("elementwise updates are right at every length and address", "[elementwise]") {
  Random random(1);
  const auto all = updates();
  for (const int n : every_length()) {
    const GuardedArray x(random.whole_numbers(n), kAtEnd);
    const GuardedArray y(random.whole_numbers(n), kAtStart);
    const auto initial = random.whole_numbers(n);
    for (const Placement placement : every_placement()) {
      for (int k = 0; k < kDistinct; ++k) {
        CAPTURE(all[k].name, n, placement.offset);
        check(all[k], x, y, GuardedArray(initial, placement));
      }
    }
  }
}

TEST_CASE("AddScaleU is right for arrays too large for any L2 cache", "[elementwise]") {
  Random random(3);
  const GuardedArray x(random.whole_numbers(300'001));
  check(adding_scaled<AddScaleU>("AddScaleU"), x, x, GuardedArray(random.whole_numbers(x.size())));
}

TEST_CASE("an elementwise output may be either input", "[elementwise]") {
  Random random(2);
  for (const Update& update : updates()) {
    for (const int n : {8, 56, 328}) {
      CAPTURE(update.name, n);
      const GuardedArray x(random.whole_numbers(n), {false, 1});
      const GuardedArray y(random.whole_numbers(n), {false, 14});
      check(update, x, y, GuardedArray(random.whole_numbers(n)));
      check(update, x, y, x);
      check(update, x, y, y);
    }
  }
}

TEST_CASE("elementwise updates follow IEEE arithmetic for NaN and infinities", "[elementwise]") {
  const float special[] = {kNan, kInfinity, -kInfinity, 0};
  std::vector<float> x, y, dst;
  for (int i = 0; i < 4 * 4 * 4; ++i) {
    x.push_back(special[i % 4]);
    y.push_back(special[i / 4 % 4]);
    dst.push_back(special[i / 16]);
  }
  for (const Update& update : updates()) {
    CAPTURE(update.name);
    check(update, GuardedArray(x), GuardedArray(y), GuardedArray(dst));
  }
}

TEST_CASE("a factor of zero is no shortcut", "[elementwise]") {
  float x = kInfinity;
  float y = 1;
  AddScaleU(0, &x, &y, 1);
  Scale(0, &x, 1);
  CHECK(std::isnan(x));
  CHECK(std::isnan(y));
}

TEST_CASE("elementwise updates of no elements touch nothing", "[elementwise]") {
  float dst = 1;
  for (const Update& update : updates()) {
    update.call(nullptr, nullptr, nullptr, 0);
    update.call(&dst, &dst, &dst, -3);
  }
  CHECK(dst == 1);
}
