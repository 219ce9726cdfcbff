// What the processor and the operating system offer.
#pragma once

namespace lanemath {

struct CpuFeatures {
  bool sse4;  // SSSE3, SSE4.1, SSE4.2 and POPCNT
  bool avx;
  bool avx2;  // with BMI1 and BMI2
  bool fma;
  bool avx512;  // F, BW, DQ and VL
  bool avx512_bf16;
  bool avx512_vnni;
  bool os_saves_ymm;  // without this, a thread switch would lose the wide registers
  bool os_saves_zmm;
};

const CpuFeatures& this_cpu();

}  // namespace lanemath
