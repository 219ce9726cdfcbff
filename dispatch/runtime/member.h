#pragma once

#include <cstddef>

#include "dispatch/runtime/sizes.h"

namespace lanemath {

struct Progress;

// One thread's place in its team. Member{} is a thread that works alone.
struct Member {
  std::size_t index = 0;
  std::size_t count = 1;
  Progress* progress = nullptr;

  [[nodiscard]] Range share_of(std::size_t n, std::size_t grain = 1) const {
    return part_of(n, index, count, grain);
  }

  // Returns when every member has called it.
  void wait_for_team() const;

  // The same, in long work that waits often, at a point from which one thread could do the rest. If
  // the team has been slower than that, member 0 goes on alone, and the others have left.
  void wait_or_disband();
  [[nodiscard]] bool has_left() const { return count == 0; }
};

// What each member does: call(context, member).
struct Task {
  void (*call)(const void* context, Member member);
  const void* context;
};

}  // namespace lanemath
