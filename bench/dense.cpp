// The dense CpuMath exports against BLAS.
#include <lanemath/cpumath.h>

#include "bench/harness/case.h"
#include "bench/harness/cblas.h"

namespace bench {
namespace {

void add_scale(int n) {
  add({.family = "dense",
       .operation = "AddScaleU",
       .sizes = {n},
       .flops = 2.0 * n,
       .demands = {reading(8.0 * n), {"store-l1", 4.0 * n}}})
      .classic([=](Trial& trial) {
        const auto add_scaled = LOOKUP(trial, AddScaleU);
        const float* x = trial.random(n, Address::odd);
        float* y = trial.random(n, Address::odd);
        trial.measure([=] { add_scaled(0.5F, x, y, n); });
      })
      .blas([=](Trial& trial) {
        const auto saxpy = LOOKUP(trial, cblas_saxpy);
        const float* x = trial.random(n, Address::odd);
        float* y = trial.random(n, Address::odd);
        trial.measure([=] { saxpy(n, 0.5F, x, 1, y, 1); });
      });
}

void add_cases() {
  for (const int n : {12, 100, 1000, 2048, 65536, 1 << 20}) add_scale(n);
}

const Registration registration(add_cases);

}  // namespace
}  // namespace bench
