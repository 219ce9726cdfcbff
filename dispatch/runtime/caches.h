#pragma once

#include <cstddef>

namespace lanemath {

// One core's data caches, in bytes.
struct CacheSizes {
  std::size_t l1;
  std::size_t l2;
};

// The system's, unless `request` gives both in KiB, such as "48,1280". It may be null.
CacheSizes choose_cache_sizes(const char* request) noexcept;

// Chosen at load, with LANEMATH_CACHE_KIB as the request. Tests run other machines' blocking so.
const CacheSizes& cache_sizes();

}  // namespace lanemath
