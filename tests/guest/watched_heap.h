// Replaces malloc and its kin for the whole process, to count allocations and to fail them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanemath::test {

// Allocations are numbered from 0, and those in [first, end) fail.
struct Failures {
  int64_t first = 0;
  int64_t end = 0;
};

struct HeapUse {
  int64_t allocations;  // asked for, failed ones included
  int64_t leaked_bytes;
  int64_t peak_bytes;
};

void start_watching(Failures failures = {});
HeapUse stop_watching();

}  // namespace lanemath::test
