// Picks the level, and with it every family's table of kernels, once, when the library loads.
#pragma once

#include "dispatch/runtime/cpu.h"
#include "kernels/table.h"

namespace lanemath {

struct Isa {
  Level level;
  Extensions extensions;
};

// The best that the CPU can run. `request` is LANEMATH_ISA, or null; it cannot raise the level.
Isa resolve(const CpuFeatures& cpu, const char* request);

const Isa& active_isa();
const char* name_of(Level level);

// Each is "" if that extension is not in use.
struct ExtensionNames {
  const char* int8;
  const char* bf16;
};

ExtensionNames extension_names(Isa isa);

template <class Family>
Family table_for(Isa isa) noexcept {
#if defined(__aarch64__)
  return table<Family, Level::neon>(isa.extensions);
#elif defined(__x86_64__)
  switch (isa.level) {
    case Level::avx512:
      return table<Family, Level::avx512>(isa.extensions);
    case Level::avx2:
      return table<Family, Level::avx2>(isa.extensions);
    case Level::sse4:
      return table<Family, Level::sse4>(isa.extensions);
    default:
      return table<Family, Level::baseline>(isa.extensions);
  }
#elif defined(__wasm__)
  return table<Family, Level::wasm>(isa.extensions);
#else
#error "There are no levels for this architecture"
#endif
}

// A family's kernels, as in kernels<ReduceKernels>.sum(x, n): one indirect jump, no test.
// A library holds only the families that its exports name.
template <class Family>
inline const Family kernels = table_for<Family>(active_isa());

}  // namespace lanemath
