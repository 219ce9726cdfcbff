// macOS saves AVX-512's registers only once a thread has used them, so CPUID alone would deny it.
#include "dispatch/os/macos_sysctl.h"
#include "dispatch/runtime/cpu.h"

namespace lanemath {
namespace {

bool has(const char* name) { return os::system_number(name) != 0; }

CpuFeatures detect_features() {
  // Under Rosetta, a program for Intel is told of both processors.
#ifdef __aarch64__
  return {.neon = true,
          .neon_dotprod = has("hw.optional.arm.FEAT_DotProd"),
          .neon_bf16 = has("hw.optional.arm.FEAT_BF16")};
#else
  // It reports wide registers only if it saves them.
  const bool avx = has("hw.optional.avx1_0");
  const bool avx512f = has("hw.optional.avx512f");
  return {
      .sse2 = true,
      .sse4 = has("hw.optional.sse4_2"),  // every such Mac has the rest
      .avx = avx,
      .avx2 = has("hw.optional.avx2_0") && has("hw.optional.bmi1") && has("hw.optional.bmi2"),
      .fma = has("hw.optional.fma"),
      .avx512 = avx512f && has("hw.optional.avx512bw") && has("hw.optional.avx512dq") &&
                has("hw.optional.avx512vl"),
      .os_saves_ymm = avx,
      .os_saves_zmm = avx512f,
  };
#endif
}

}  // namespace

const CpuFeatures& this_cpu() {
  static const CpuFeatures features = detect_features();
  return features;
}

}  // namespace lanemath
