#pragma once

#include <cstddef>

namespace lanemath {

// One core's data caches, in bytes.
struct CacheSizes {
  std::size_t l1;
  std::size_t l2;
};

const CacheSizes& cache_sizes();

}  // namespace lanemath
