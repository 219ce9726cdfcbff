#include "dispatch/optimizer/repeats.h"

#include <bit>

namespace lanemath {

// A hash table, because sorting the list would take longer than stepping short rows does.
Repeats::Repeats(std::span<const int64_t> rows) : links_(rows.size()) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const auto bits = std::bit_width(rows.size()) + 2;
  const std::size_t last_slot = (std::size_t{1} << bits) - 1;

  // Going backwards, a slot holds the earliest position so far of one row.
  std::vector<std::size_t> slots(last_slot + 1, kNone);
  for (std::size_t position = rows.size(); position-- > 0;) {
    const int64_t row = rows[position];
    std::size_t slot = (static_cast<uint64_t>(row) * kGoldenRatio) >> (64 - bits);
    while (slots[slot] != kNone && rows[slots[slot]] != row) {
      slot = (slot + 1) & last_slot;
    }
    if (const std::size_t later = slots[slot]; later != kNone) {
      links_[position].next = later;
      links_[later].is_repeat = true;
    }
    slots[slot] = position;
  }
}

}  // namespace lanemath
