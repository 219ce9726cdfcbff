// The order in which a call takes its blocks of units.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "dispatch/runtime/sizes.h"

namespace lanemath {

// A streaming step does little but read the weights. Successive calls on the same weights sweep
// them in opposite directions, so that each starts with those that the one before left in L2.
// The results are the same either way, so a race, or two models that share a slot, costs only time.
inline bool next_sweep_is_reversed(const void* weights) {
  constexpr int kSlotBits = 10;
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;  // spreads aligned addresses evenly
  static std::array<std::atomic<bool>, 1 << kSlotBits> latest{};
  auto& slot = latest[reinterpret_cast<std::uintptr_t>(weights) * kGoldenRatio >> (64 - kSlotBits)];
  const bool reversed = !slot.load(std::memory_order_relaxed);
  slot.store(reversed, std::memory_order_relaxed);
  return reversed;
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
