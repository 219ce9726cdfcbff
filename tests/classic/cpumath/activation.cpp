#include <lanemath/cpumath.h>

#include <bit>

#include "tests/support/guarded_array.h"
#include "tests/support/ulps.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

struct Forward {
  const char* name;
  void (*apply)(const float* src, float* dst, int n);
  double (*exact)(double x);
  double ulps;
  int padding = 4;
};

const Forward kForward[] = {
    {"sigmoid", ApplySigmoidA, exact_sigmoid, 4},
    {"tanh", ApplyTanhA, exact_tanh, 4},
    {"softplus", ApplySoftRectifiedLinearU, exact_softplus, 4, 1},
    {"rectifier", ApplyRectifiedLinearA, [](double x) { return x > 0 ? x : 0; }, 0},
    {"bounded", ApplyBoundedRectifiedLinearA, [](double x) { return x > 0 ? std::min(x, 1.0) : 0; },
     0},
    {"sqrt", ApplySqrtA, [](double x) { return x > 0 ? std::sqrt(x) : 0; }, 0.5},
    {"square", ApplySquareA, [](double x) -> double { return static_cast<float>(x * x); }, 0},
    {"abs", ApplyAbsA, [](double x) { return std::abs(x); }, 0},
};

struct Derivative {
  const char* name;
  void (*apply)(const float* in, const float* out, float* g, int n);
  double (*exact)(double x, double y, double g);
};

template <auto function>
void from_output(const float* /*in*/, const float* out, float* g, int n) {
  function(out, g, n);
}

template <auto function, bool drop>
void from_input(const float* in, const float* out, float* g, int n) {
  function(in, drop ? out : nullptr, g, n, drop);
}

const Derivative kDerivatives[] = {
    {"sigmoid", from_output<ApplySigmoidDerivativeA>,
     [](double, double y, double g) { return g * y * (1 - y); }},
    {"tanh", from_output<ApplyTanhDerivativeA>,
     [](double, double y, double g) { return g * (1 - y * y); }},
    {"rectifier", from_output<ApplyRectifiedLinearDerivativeA>,
     [](double, double y, double g) { return y > 0 ? g : 0; }},
    {"bounded", from_output<ApplyBoundedRectifiedLinearDerivativeA>,
     [](double, double y, double g) { return y > 0 && y < 1 ? g : 0; }},
    {"sqrt", from_output<ApplySqrtDerivativeA>,
     [](double, double y, double g) { return y > 0 ? g / (2 * std::max(y, 1e-10)) : 0; }},
    {"softplus",
     [](const float*, const float* out, float* g, int n) {
       ApplySoftRectifiedLinearDerivativeU(nullptr, out, g, n);
     },
     [](double, double y, double g) { return g * -std::expm1(-y); }},
    {"square", from_input<ApplySquareDerivativeA, false>,
     [](double x, double, double g) { return 2 * x * g; }},
    {"square with dropout", from_input<ApplySquareDerivativeA, true>,
     [](double x, double y, double g) { return y > 0 ? 2 * x * g : 0; }},
    {"abs", from_input<ApplyAbsDerivativeA, false>,
     [](double x, double, double g) { return x != 0 ? g * std::copysign(1, x) : 0; }},
    {"abs with dropout", from_input<ApplyAbsDerivativeA, true>,
     [](double x, double y, double g) { return y > 0 ? g * std::copysign(1, x) : 0; }},
};

void require_values(const Forward& function, const std::vector<float>& x, const float* y) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double error = ulps_off(y[i], function.exact(x[i]));
    if (error > function.ulps) {
      FAIL(function.name << "(" << x[i] << ") is " << y[i] << ", off by " << error << " ulps");
    }
  }
}

void require_derivative(const Derivative& derivative, const std::vector<float>& x,
                        const std::vector<float>& y, const std::vector<float>& g,
                        Placement placement = kAtEnd) {
  const GuardedArray in(x);
  const GuardedArray out(y);
  const GuardedArray got(g, placement);
  derivative.apply(in.data(), out.data(), got.data(), static_cast<int>(g.size()));
  for (std::size_t i = 0; i < g.size(); ++i) {
    if (ulps_off(got[i], derivative.exact(x[i], y[i], g[i])) > 4) {
      FAIL(derivative.name << " gives " << got[i] << " for x = " << x[i] << ", y = " << y[i]
                           << ", g = " << g[i]);
    }
  }
}

}  // namespace

TEST_CASE("activations serve any length and address, and leave zeros in the padding",
          "[activation]") {
  Random random(1);
  const auto placements = every_placement();
  for (const Forward& function : kForward) {
    for (const int n : every_length()) {
      CAPTURE(function.name, n);
      const auto x = random.values(n, -4, 4);
      auto padded = x;
      padded.resize((x.size() + function.padding - 1) / function.padding * function.padding);

      const GuardedArray src(padded);
      const GuardedArray dst(std::vector(padded.size(), kNan), placements[n % placements.size()]);
      function.apply(src.data(), dst.data(), n);
      require_values(function, x, dst.data());
      REQUIRE(std::all_of(dst.data() + n, dst.data() + dst.size(), [](float y) { return y == 0; }));

      function.apply(src.data(), src.data(), n);
      REQUIRE(same_bits(src.values(), dst.values()));
    }
    function.apply(nullptr, nullptr, -5);
  }
}

TEST_CASE("activations keep their accuracy on a sample of all floats", "[activation]") {
  Random random(2);
  std::vector<float> x{kNan, kInfinity, -kInfinity, 0.0F, -0.0F, -87.3F, -88.5F, 89};
  for (const double reach : {1, 20, 110}) {
    const auto more = random.values(8000, -reach, reach);
    x.insert(x.end(), more.begin(), more.end());
  }
  for (int i = 0; i < 8000; ++i) {
    x.push_back(std::bit_cast<float>(random.integer(INT32_MIN, INT32_MAX)));
  }
  std::vector<float> y(x.size());
  for (const Forward& function : kForward) {
    function.apply(x.data(), y.data(), static_cast<int>(x.size()));
    require_values(function, x, y.data());
  }
}

TEST_CASE("sigmoid, tanh and softplus reach their limits exactly", "[activation]") {
  const std::vector<float> x{-kInfinity, -200, -0.0F, 0, 200, kInfinity, 1e30F, -1e30F};
  std::vector<float> y(x.size());
  ApplySigmoidA(x.data(), y.data(), 8);
  CHECK(same_bits(y, {0, 0, 0.5F, 0.5F, 1, 1, 1, 0}));
  ApplyTanhA(x.data(), y.data(), 8);
  CHECK(same_bits(y, {-1, -1, -0.0F, 0, 1, 1, 1, -1}));
  ApplySoftRectifiedLinearU(x.data(), y.data(), 8);
  CHECK(same_bits(y, {0, 0, y[3], y[2], 200, kInfinity, 1e30F, 0}));
}

TEST_CASE("derivatives match their formulas", "[activation]") {
  Random random(3);
  const auto placements = every_placement();
  for (const Derivative& derivative : kDerivatives) {
    for (int n = 0; n <= 84; n += 4) {
      require_derivative(derivative, random.values(n), random.values(n, -0.5, 1.5),
                         random.values(n), placements[n / 4 % placements.size()]);
    }
    derivative.apply(nullptr, nullptr, nullptr, -4);
  }
}

TEST_CASE("derivatives follow their formulas through zeros, infinities and NaN", "[activation]") {
  const std::vector<float> special{0,       -0.0F, 1,         -1,         1e-12F,
                                   0.9999F, 30,    kInfinity, -kInfinity, kNan};
  std::vector<float> x;
  std::vector<float> y;
  std::vector<float> g;
  for (const float input : special) {
    for (const float output : special) {
      x.insert(x.end(), 4, input);
      y.insert(y.end(), 4, output);
      g.insert(g.end(), {0.75F, 0, kInfinity, kNan});
    }
  }
  for (const Derivative& derivative : kDerivatives) {
    require_derivative(derivative, x, y, g);
  }
}
