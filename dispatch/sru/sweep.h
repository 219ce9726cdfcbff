// The order in which a call takes its blocks of units.
#pragma once

#include <algorithm>
#include <atomic>

#include "dispatch/runtime/sizes.h"

namespace lanemath {

// A streaming step does little but read the weights. Successive calls sweep them in
// opposite directions, so that each starts with those that the one before left in L2. The results
// are the same either way.
inline bool next_sweep_is_reversed() {
  static std::atomic<unsigned> calls = 0;
  return calls.fetch_add(1, std::memory_order_relaxed) % 2 == 1;
}

// The same blocks as Blocks(range, size), from the first or from the last.
template <class Visit>
void sweep(Range range, std::size_t size, bool reversed, const Visit& visit) {
  const std::size_t count = divide_up(range.size(), size);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t begin = range.begin + (reversed ? count - 1 - i : i) * size;
    visit(Range{begin, std::min(begin + size, range.end)});
  }
}

}  // namespace lanemath
