#include "dispatch/runtime/resolver.h"

#include <string>

#include "tests/support/catch.h"

using namespace lanemath;

namespace {

constexpr CpuFeatures kEverything{true, true, true, true, true, true, true, true, true};

CpuFeatures without(bool CpuFeatures::*feature) {
  CpuFeatures cpu = kEverything;
  cpu.*feature = false;
  return cpu;
}

std::string level_for(const CpuFeatures& cpu, const char* request = nullptr) {
  return name_of(resolve(cpu, request).level);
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
  CHECK(level_for({}) == "baseline");
}

TEST_CASE("BF16 and VNNI are chosen one by one, and only with AVX-512") {
  const Extensions vnni_alone = resolve(without(&CpuFeatures::avx512_bf16), nullptr).extensions;
  CHECK((vnni_alone.int8 && !vnni_alone.bf16));
  const Extensions bf16_alone = resolve(without(&CpuFeatures::avx512_vnni), nullptr).extensions;
  CHECK((bf16_alone.bf16 && !bf16_alone.int8));

  for (const Isa isa : {resolve(without(&CpuFeatures::os_saves_zmm), nullptr),
                        resolve(kEverything, "avx2"), resolve(kEverything, "avx512-core")}) {
    CHECK((!isa.extensions.bf16 && !isa.extensions.int8));
  }
}

TEST_CASE("LANEMATH_ISA only lowers the level") {
  for (const char* name : {"baseline", "sse4", "avx2", "avx512"}) {
    CHECK(level_for(kEverything, name) == name);
  }
  CHECK(level_for(kEverything, "AVX2") == "avx2");
  CHECK(level_for(kEverything, "avx512-core") == "avx512");
  CHECK(level_for(without(&CpuFeatures::avx2), "avx512") == "sse4");
  CHECK(level_for(kEverything, "neon") == "avx512");
  CHECK(level_for(kEverything, "") == "avx512");
}
