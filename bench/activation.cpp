// CpuMath's activations against NumPy and PyTorch.
#include <lanemath/cpumath.h>

#include "bench/harness/case.h"

namespace bench {
namespace {

void activation(const char* family, const char* name, int n, Address address) {
  add({.family = family, .operation = name, .sizes = {n}, .bytes = 8.0 * n})
      .classic([=](Trial& trial) {
        const auto apply = trial.find<decltype(ApplyTanhA)>(name);
        const float* x = trial.random(n, address, -4, 4);
        float* y = trial.zeros(n, address);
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
  }
}

const Registration activation_registration(add_activation_family);

}  // namespace
}  // namespace bench
