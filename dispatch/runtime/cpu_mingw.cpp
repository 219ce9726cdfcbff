// cpu_features has no package for MinGW, so there the compiler's runtime reads CPUID.
#include "dispatch/runtime/cpu.h"

namespace lanemath {
namespace {

CpuFeatures detect_features() {
  __builtin_cpu_init();
  // It reports wide registers only if the system saves them.
  const bool avx = __builtin_cpu_supports("avx");
  const bool avx512f = __builtin_cpu_supports("avx512f");
  return {
      .sse2 = true,
      .sse4 = __builtin_cpu_supports("ssse3") && __builtin_cpu_supports("sse4.1") &&
              __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt"),
      .avx = avx,
      .avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
              __builtin_cpu_supports("bmi2"),
      .fma = __builtin_cpu_supports("fma") != 0,
      .avx_vnni = __builtin_cpu_supports("avxvnni") != 0,
      .avx512 = avx512f && __builtin_cpu_supports("avx512bw") &&
                __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"),
      .avx512_bf16 = __builtin_cpu_supports("avx512bf16") != 0,
      .avx512_vnni = __builtin_cpu_supports("avx512vnni") != 0,
      .os_saves_ymm = avx,
      .os_saves_zmm = avx512f,
      .is_intel = __builtin_cpu_is("intel") != 0,
  };
}

}  // namespace

const CpuFeatures& this_cpu() {
  static const CpuFeatures features = detect_features();
  return features;
}

}  // namespace lanemath
