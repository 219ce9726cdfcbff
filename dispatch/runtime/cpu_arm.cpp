#include "dispatch/os/linux_arm.h"
#include "dispatch/runtime/cpu.h"

namespace lanemath {

const CpuFeatures& this_cpu() {
  static const CpuFeatures features{
      .neon = true, .neon_dotprod = os::has_dotprod(), .neon_bf16 = os::has_bf16()};
  return features;
}

}  // namespace lanemath
