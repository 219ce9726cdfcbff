#include "dispatch/runtime/resolver.h"

#include <strings.h>

#include <cstdlib>

namespace lanemath {
namespace {

struct Candidate {
  const char* name;
  Level level;
  bool allows_extensions;
  bool (*runs_on)(const CpuFeatures&);
};

// From the lowest up. Each also needs those before it.
constexpr Candidate kCandidates[] = {
    {"baseline", Level::baseline, false, [](const CpuFeatures&) { return true; }},
    {"sse4", Level::sse4, false, [](const CpuFeatures& cpu) { return cpu.sse4; }},
    {"avx2", Level::avx2, false,
     [](const CpuFeatures& cpu) { return cpu.avx && cpu.avx2 && cpu.fma && cpu.os_saves_ymm; }},
    {"avx512-core", Level::avx512, false,
     [](const CpuFeatures& cpu) { return cpu.avx512 && cpu.os_saves_zmm; }},
    {"avx512", Level::avx512, true, [](const CpuFeatures&) { return true; }},
};

}  // namespace

Isa resolve(const CpuFeatures& cpu, const char* request) {
  Isa best{};
  for (const Candidate& candidate : kCandidates) {
    if (!candidate.runs_on(cpu)) {
      break;
    }
    best = {candidate.level,
            {.bf16 = candidate.allows_extensions && cpu.avx512_bf16,
             .int8 = candidate.allows_extensions && cpu.avx512_vnni}};
    if (request != nullptr && strcasecmp(request, candidate.name) == 0) {
      break;
    }
  }
  return best;
}

const Isa& active_isa() {
  static const Isa isa = resolve(this_cpu(), std::getenv("LANEMATH_ISA"));
  return isa;
}

const char* name_of(Level level) {
  const char* name = nullptr;
  for (const Candidate& candidate : kCandidates) {
    if (candidate.level == level) {
      name = candidate.name;
    }
  }
  return name;
}

}  // namespace lanemath
