#include "dispatch/runtime/resolver.h"

#include <strings.h>

#include "dispatch/os/os.h"

namespace lanemath {
namespace {

using Cpu = CpuFeatures;

bool runs_baseline(const Cpu& cpu) { return cpu.sse2; }
bool runs_sse4(const Cpu& cpu) { return runs_baseline(cpu) && cpu.sse4; }
bool runs_avx2(const Cpu& cpu) {
  return runs_sse4(cpu) && cpu.avx && cpu.avx2 && cpu.fma && cpu.os_saves_ymm;
}
bool runs_avx512(const Cpu& cpu) { return runs_avx2(cpu) && cpu.avx512 && cpu.os_saves_zmm; }
bool runs_neon(const Cpu& cpu) { return cpu.neon; }
bool runs_wasm(const Cpu& cpu) { return cpu.simd128; }

struct Extension {
  bool Cpu::*feature = nullptr;
  const char* name = nullptr;
};

struct Candidate {
  const char* name;
  Level level;
  bool (*runs_on)(const Cpu&);
  Extension int8{};
  Extension bf16{};
};

// For each architecture, from the lowest up. The names of extensions are the compilers'.
constexpr Candidate kCandidates[] = {
    {"baseline", Level::baseline, runs_baseline},
    {"sse4", Level::sse4, runs_sse4},
    {"avx2-core", Level::avx2, runs_avx2},
    {"avx2", Level::avx2, runs_avx2, {&Cpu::avx_vnni, "avxvnni"}},
    {"avx512-core", Level::avx512, runs_avx512},
    {"avx512",
     Level::avx512,
     runs_avx512,
     {&Cpu::avx512_vnni, "avx512vnni"},
     {&Cpu::avx512_bf16, "avx512bf16"}},
    {"neon-core", Level::neon, runs_neon},
    {"neon", Level::neon, runs_neon, {&Cpu::neon_dotprod, "dotprod"}, {&Cpu::neon_bf16, "bf16"}},
    {"wasm", Level::wasm, runs_wasm},
};

// The row that has all of the level's extensions.
const Candidate& in_full(Level level) {
  const Candidate* last = kCandidates;
  for (const Candidate& candidate : kCandidates) {
    if (candidate.level == level) {
      last = &candidate;
    }
  }
  return *last;
}

}  // namespace

Isa resolve(const CpuFeatures& cpu, const char* request) {
  const auto has = [&](Extension wanted) {
    return wanted.feature != nullptr && cpu.*wanted.feature;
  };
  Isa best{};
  for (const Candidate& candidate : kCandidates) {
    if (candidate.runs_on(cpu)) {
      best = {candidate.level, {.bf16 = has(candidate.bf16), .int8 = has(candidate.int8)}};
      if (request != nullptr && strcasecmp(request, candidate.name) == 0) {
        return best;
      }
    }
  }
  // Intel's bf16 products take up to 1.8 times as long as widening the weights does.
  best.extensions.bf16 = best.extensions.bf16 && !cpu.is_intel;
  return best;
}

const Isa& active_isa() {
  static const Isa isa = resolve(this_cpu(), os::setting("LANEMATH_ISA").data());
  return isa;
}

const char* name_of(Level level) { return in_full(level).name; }

ExtensionNames extension_names(Isa isa) {
  const Candidate& candidate = in_full(isa.level);
  return {.int8 = isa.extensions.int8 ? candidate.int8.name : "",
          .bf16 = isa.extensions.bf16 ? candidate.bf16.name : ""};
}

}  // namespace lanemath
