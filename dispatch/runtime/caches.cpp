#include "dispatch/runtime/caches.h"

#include <algorithm>

#include "dispatch/os/os.h"

namespace lanemath {
namespace {

// Virtual machines may report nothing, or nonsense.
std::size_t cache_size(int level, std::size_t least_kib, std::size_t most_kib) noexcept {
  return std::clamp(os::cache_bytes(level), least_kib << 10, most_kib << 10);
}

// Found when the library loads, because a real-time call may be the first to need them.
const CacheSizes sizes{.l1 = cache_size(1, 32, 128), .l2 = cache_size(2, 256, 4096)};

}  // namespace

const CacheSizes& cache_sizes() { return sizes; }

}  // namespace lanemath
