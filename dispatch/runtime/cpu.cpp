#include "dispatch/runtime/cpu.h"

#include <cpuid.h>
#include <cpuinfo_x86.h>

#include <cstdint>
#include <string_view>

namespace lanemath {
namespace {

// Which register sets the operating system saves. Only valid if CPUID reports OSXSAVE.
uint32_t saved_register_sets() {
  uint32_t low = 0;
  uint32_t high = 0;
  asm("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

bool has_all(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

// Debian 12's cpu_features does not know of it.
bool has_avx_vnni() {
  constexpr uint32_t kAvxVnni = 1U << 4;
  uint32_t eax = 0;
  uint32_t unused = 0;
  __get_cpuid_count(7, 1, &eax, &unused, &unused, &unused);
  return has_all(eax, kAvxVnni);
}

CpuFeatures detect_features() {
  const cpu_features::X86Info info = cpu_features::GetX86Info();
  const cpu_features::X86Features& has = info.features;

  // Without XSAVE cpu_features takes SSE4 from /proc/cpuinfo, which under an emulator describes
  // the host. CPUID describes the processor that runs us.
  uint32_t eax = 0;
  uint32_t ebx = 0;
  uint32_t ecx = 0;
  uint32_t edx = 0;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);

  constexpr uint32_t kYmmState = 0x06;
  constexpr uint32_t kZmmState = 0xE6;
  const uint32_t saved = has_all(ecx, bit_OSXSAVE) ? saved_register_sets() : 0;

  return {
      .sse2 = true,
      .sse4 = has_all(ecx, bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT),
      .avx = has.avx != 0,
      .avx2 = has.avx2 != 0 && has.bmi1 != 0 && has.bmi2 != 0,
      .fma = has.fma3 != 0,
      .avx_vnni = has_avx_vnni(),
      .avx512 = has.avx512f != 0 && has.avx512bw != 0 && has.avx512dq != 0 && has.avx512vl != 0,
      .avx512_bf16 = has.avx512_bf16 != 0,
      .avx512_vnni = has.avx512vnni != 0,
      .os_saves_ymm = has_all(saved, kYmmState),
      .os_saves_zmm = has_all(saved, kZmmState),
      .is_intel = std::string_view(info.vendor) == "GenuineIntel",
  };
}

}  // namespace

const CpuFeatures& this_cpu() {
  static const CpuFeatures features = detect_features();
  return features;
}

}  // namespace lanemath
