#include "dispatch/runtime/caches.h"

#include "dispatch/os/os.h"
#include "tests/support/catch.h"

using namespace lanemath;

TEST_CASE("a request replaces the cache sizes, within their limits", "[caches]") {
  const auto kib = [](const char* request) {
    const CacheSizes sizes = choose_cache_sizes(request);
    return std::pair<int, int>(sizes.l1 >> 10, sizes.l2 >> 10);
  };
  CHECK(kib("64,2048") == std::pair(64, 2048));
  CHECK(kib("1,999999") == std::pair(32, 4096));
  for (const char* malformed : {"", "64", "64,", "large", "-64,2048"}) {
    CHECK(kib(malformed) == kib(nullptr));
  }
}

TEST_CASE("the system's cache sizes are plausible, if it gives any", "[caches]") {
  if (os::cache_bytes(1) == 0) {
    WARN("skipped: the system does not give cache sizes");
    return;
  }
  CHECK(os::cache_bytes(1) >= 16 << 10);
  CHECK(os::cache_bytes(2) > os::cache_bytes(1));
}
