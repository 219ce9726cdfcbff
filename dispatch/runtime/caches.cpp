#include "dispatch/runtime/caches.h"

#include <algorithm>
#include <cstdio>

#include "dispatch/os/os.h"
#include "dispatch/runtime/cpu.h"

namespace lanemath {
namespace {

// Found when the library loads, because a real-time call may be the first to need them.
const CacheSizes sizes = choose_cache_sizes(os::setting("LANEMATH_CACHE_KIB").data());

}  // namespace

CacheSizes choose_cache_sizes(const char* request) noexcept {
  constexpr std::size_t kKib = 1024;
  CacheSizes given{os::cache_bytes(1), os::cache_bytes(2)};
  int l1 = 0;
  int l2 = 0;
  // NOLINTNEXTLINE(cert-err34-c,*-to-number-conversion): the widths rule out an overflow
  if (request != nullptr && std::sscanf(request, "%6d,%6d", &l1, &l2) == 2 && l1 > 0 && l2 > 0) {
    given = {l1 * kKib, l2 * kKib};
  }
  // Linux on Arm often reports nothing. Its cores, from the Raspberry Pi's up, can count on this.
  if (given.l2 == 0 && this_cpu().neon) {
    given.l2 = 512 * kKib;
  }
  // Virtual machines may report nothing, or nonsense.
  return {.l1 = std::clamp(given.l1, 32 * kKib, 128 * kKib),
          .l2 = std::clamp(given.l2, 256 * kKib, 4096 * kKib)};
}

const CacheSizes& cache_sizes() { return sizes; }

}  // namespace lanemath
