#include "dispatch/runtime/resolver.h"

#include <string>

#include "tests/support/catch.h"

using namespace lanemath;

namespace {

constexpr CpuFeatures kEverything{true, true, true, true, true, true, true, true, true, true, true};
constexpr CpuFeatures kArm{.neon = true, .neon_dotprod = true, .neon_bf16 = true};

CpuFeatures without(bool CpuFeatures::*feature) {
  CpuFeatures cpu = kEverything;
  cpu.*feature = false;
  return cpu;
}

std::string level_for(const CpuFeatures& cpu, const char* request = nullptr) {
  return name_of(resolve(cpu, request).level);
}

std::string extensions_for(const CpuFeatures& cpu, const char* request = nullptr) {
  const auto [int8, bf16] = extension_names(resolve(cpu, request));
  return std::string(int8) + "," + bf16;
}

}  // namespace

TEST_CASE("a level needs all of its features, and the operating system's support") {
  CHECK(level_for(kEverything) == "avx512");
  CHECK(level_for(without(&CpuFeatures::avx512)) == "avx2");
  CHECK(level_for(without(&CpuFeatures::os_saves_zmm)) == "avx2");
  CHECK(level_for(without(&CpuFeatures::avx2)) == "sse4");
  CHECK(level_for(without(&CpuFeatures::fma)) == "sse4");
  CHECK(level_for(without(&CpuFeatures::os_saves_ymm)) == "sse4");
  CHECK(level_for(without(&CpuFeatures::sse4)) == "baseline");
  CHECK(level_for({.sse2 = true}) == "baseline");
  CHECK(level_for({.neon = true}) == "neon");
  CHECK(level_for({.simd128 = true}) == "wasm");
}

TEST_CASE("extensions are chosen one by one, and only those of the level") {
  CHECK(extensions_for(kEverything) == "avx512vnni,avx512bf16");
  CHECK(extensions_for(without(&CpuFeatures::avx512_bf16)) == "avx512vnni,");
  CHECK(extensions_for(without(&CpuFeatures::avx512_vnni)) == ",avx512bf16");
  CHECK(extensions_for(without(&CpuFeatures::os_saves_zmm)) == "avxvnni,");
  CHECK(extensions_for(without(&CpuFeatures::os_saves_ymm)) == ",");
  CHECK(extensions_for(kEverything, "avx2") == "avxvnni,");
  CHECK(extensions_for(without(&CpuFeatures::avx_vnni), "avx2") == ",");

  CHECK(extensions_for(kArm) == "dotprod,bf16");
  CHECK(extensions_for({.neon = true, .neon_dotprod = true}) == "dotprod,");
  CHECK(extensions_for({.neon = true}) == ",");
}

TEST_CASE("Intel's slow bf16 products are used only if the level is asked for") {
  CpuFeatures intel = kEverything;
  intel.is_intel = true;
  CHECK(extensions_for(intel) == "avx512vnni,");
  CHECK(extensions_for(intel, "avx512") == "avx512vnni,avx512bf16");
}

TEST_CASE("a level's core leaves its extensions out") {
  CHECK(extensions_for(kEverything, "avx2-core") == ",");
  CHECK(extensions_for(kEverything, "avx512-core") == ",");
  CHECK(extensions_for(kArm, "neon-core") == ",");
  CHECK(level_for(kEverything, "avx2-core") == "avx2");
  CHECK(level_for(kArm, "neon-core") == "neon");
}

TEST_CASE("LANEMATH_ISA only lowers the level") {
  for (const char* name : {"baseline", "sse4", "avx2", "avx512"}) {
    CHECK(level_for(kEverything, name) == name);
  }
  CHECK(level_for(kEverything, "AVX2") == "avx2");
  CHECK(level_for(kEverything, "avx512-core") == "avx512");
  CHECK(level_for(without(&CpuFeatures::avx2), "avx512") == "sse4");
  CHECK(level_for(kEverything, "neon") == "avx512");
  CHECK(level_for(kArm, "baseline") == "neon");
  CHECK(level_for(kEverything, "") == "avx512");
}
