// Measures sigmoid, tanh and softplus on every float, at every level that this CPU has, and fails
// if one is more than 4 ulps off. `sweep_activations tanh` takes only that function.
#include <array>
#include <bit>
#include <cstdio>
#include <string_view>
#include <vector>

#include "dispatch/runtime/resolver.h"
#include "kernels/arrays/activation.h"
#include "tests/support/ulps.h"

using namespace lanemath;
using namespace lanemath::test;

namespace {

constexpr int kBlock = 256;
template <class T>
using Block = std::array<T, kBlock>;

struct Function {
  const char* name;
  ActivationKernels::Forward ActivationKernels::*kernel;
  double (*exact)(double);
};

struct Measurement {
  Level level;
  ActivationKernels::Forward kernel;
  double worst_ulps = 0;
  float worst_at = 0;

  void take(const Block<float>& x, const Block<double>& want) {
    Block<float> got;
    kernel(x.data(), got.data(), kBlock);
    // Nothing within this relative error can be a new worst.
    const double harmless = worst_ulps * 0x1p-24;
    for (int i = 0; i < kBlock; ++i) {
      if (std::abs(got[i] - want[i]) <= harmless * std::abs(want[i]) && std::isfinite(want[i])) {
        continue;
      }
      if (const double ulps = ulps_off(got[i], want[i]); ulps > worst_ulps) {
        worst_ulps = ulps;
        worst_at = x[i];
      }
    }
  }
};

// A block's floats are evenly spaced, and so close that a parabola through three exact values is
// within 0.01 ulps of the rest. That makes the sweep several times faster.
Block<double> reference(const Function& function, const Block<float>& x) {
  Block<double> want;
  if (!std::isfinite(x[0])) {
    std::ranges::transform(x, want.begin(), function.exact);
    return want;
  }
  constexpr int kMiddle = kBlock / 2 - 1;
  const double first = function.exact(x[0]);
  const double middle = function.exact(x[kMiddle]);
  const double last = function.exact(x[2 * kMiddle]);
  const double slope = (middle - first) / kMiddle;
  const double bend = ((last - middle) - (middle - first)) / (2 * kMiddle * kMiddle);
  for (int i = 0; i < kBlock; ++i) {
    want[i] = first + i * (slope + (i - kMiddle) * bend);
  }
  return want;
}

bool sweep(const Function& function) {
  std::vector<Measurement> measurements;
  for (const Level level :
       {Level::baseline, Level::sse4, Level::avx2, Level::avx512, Level::neon}) {
    if (resolve(this_cpu(), name_of(level)).level == level) {
      measurements.push_back({level, table_for<ActivationKernels>({level, {}}).*function.kernel});
    } else {
      std::printf("%-8s %-8s skipped\n", function.name, name_of(level));
    }
  }
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += kBlock) {
    Block<float> x;
    for (int i = 0; i < kBlock; ++i) {
      x[i] = std::bit_cast<float>(static_cast<uint32_t>(bits + i));
    }
    const Block<double> want = reference(function, x);
    for (Measurement& measurement : measurements) {
      measurement.take(x, want);
    }
  }
  for (const Measurement& measurement : measurements) {
    std::printf("%-8s %-8s %.2f ulps at %.9g\n", function.name, name_of(measurement.level),
                measurement.worst_ulps, measurement.worst_at);
  }
  return std::ranges::all_of(measurements, [](const auto& m) { return m.worst_ulps <= 4; });
}

}  // namespace

int main(int argc, char** argv) {
  int swept = 0;
  bool passed = true;
  for (const Function& function : {Function{"sigmoid", &ActivationKernels::sigmoid, exact_sigmoid},
                                   {"tanh", &ActivationKernels::tanh, exact_tanh},
                                   {"softplus", &ActivationKernels::softplus, exact_softplus}}) {
    if (argc < 2 || std::string_view(argv[1]) == function.name) {
      passed &= sweep(function);
      ++swept;
    }
  }
  if (swept == 0) {
    std::fputs("usage: sweep_activations [sigmoid | tanh | softplus]\n", stderr);
  }
  return swept > 0 && passed ? 0 : 1;
}
