// What the processor and the operating system offer.
#pragma once

namespace lanemath {

struct CpuFeatures {
  bool sse2 = false;  // as every x86-64 CPU
  bool sse4 = false;  // SSSE3, SSE4.1, SSE4.2 and POPCNT
  bool avx = false;
  bool avx2 = false;  // with BMI1 and BMI2
  bool fma = false;
  bool avx_vnni = false;
  bool avx512 = false;  // F, BW, DQ and VL
  bool avx512_bf16 = false;
  bool avx512_vnni = false;
  bool os_saves_ymm = false;  // without this, a thread switch would lose the wide registers
  bool os_saves_zmm = false;
  bool is_intel = false;

  bool neon = false;  // as every 64-bit Arm CPU
  bool neon_dotprod = false;
  bool neon_bf16 = false;

  bool simd128 = false;  // WebAssembly's
};

const CpuFeatures& this_cpu();

}  // namespace lanemath
