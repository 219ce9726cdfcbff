#include "dispatch/runtime/cpu.h"

namespace lanemath {

// An engine that lacked SIMD128 would have refused the module.
const CpuFeatures& this_cpu() {
  static constexpr CpuFeatures kFeatures{.simd128 = true};
  return kFeatures;
}

}  // namespace lanemath
