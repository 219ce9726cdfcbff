// CpuMath's activations against NumPy and PyTorch.
#include <lanemath/cpumath.h>

#include "bench/harness/case.h"

namespace bench {
namespace {

// An `adjacent` output starts a cache line past the end of its input, as two allocations in a row
// often do.
void activation(const char* family, const char* name, int n, Address address,
                bool adjacent = false) {
  add({.family = family, .operation = name, .sizes = {n}, .bytes = 8.0 * n})
      .classic([=](Trial& trial) {
        const auto apply = trial.find<decltype(ApplyTanhA)>(name);
        constexpr int kLine = 16;
        float* x = trial.random(adjacent ? 2 * n + kLine : n, address, -4, 4);
        float* y = adjacent ? x + n + kLine : trial.zeros(n, address);
        trial.measure([=] { apply(x, y, n); });
      })
      .python("activation", "numpy")
      .python("activation", "torch");
}

void add_activation_family() {
  for (const char* name : {"ApplySigmoidA", "ApplyTanhA", "ApplySoftRectifiedLinearU",
                           "ApplyRectifiedLinearA", "ApplyBoundedRectifiedLinearA", "ApplySqrtA",
                           "ApplySquareA", "ApplyAbsA", "ApplySoftMaxU"}) {
    activation("activation", name, 65536, Address::aligned);
    activation("activation-odd", name, 50004, Address::odd);
    activation("activation-adjacent", name, 65536, Address::aligned, true);
  }
}

const Registration activation_registration(add_activation_family);

}  // namespace
}  // namespace bench
