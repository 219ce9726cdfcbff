#pragma once

#include <lanemath/core.h>

namespace lanemath::test {

// Sets the library's thread count until the end of the scope.
struct ScopedThreads {
  explicit ScopedThreads(int count) { lanemath_set_num_threads(count); }
  ~ScopedThreads() { lanemath_set_num_threads(0); }
  ScopedThreads(const ScopedThreads&) = delete;
  ScopedThreads& operator=(const ScopedThreads&) = delete;
};

}  // namespace lanemath::test
