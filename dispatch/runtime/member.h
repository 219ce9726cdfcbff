#pragma once

#include <algorithm>
#include <cstddef>

#include "dispatch/runtime/sizes.h"
#include "dispatch/runtime/sweep.h"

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

  // Cuts each share of [0, n) into blocks, which the team passes to work(block) once each. A member
  // takes its own, from the last if `reversed`, and then those that its neighbours have yet to
  // reach, since cores may differ in speed. The team has to wait between two of these.
  template <class Work>
  void share_blocks(std::size_t n, std::size_t grain, std::size_t block_size, bool reversed,
                    const Work& work) const {
    if (count == 1) {
      sweep({0, n}, block_size, reversed, work);
      return;
    }
    constexpr std::size_t kMostShares = 4;  // asking a neighbour takes a trip to its cache
    for (std::size_t turn = 0; turn < std::min(count, kMostShares); ++turn) {
      const std::size_t owner = (index + turn) % count;
      const Range share = part_of(n, owner, count, grain);
      const std::size_t blocks = divide_up(share.size(), block_size);
      if (owner == index) {
        offer_blocks(blocks);
      }
      while (const std::size_t left = claim_block(owner)) {
        const std::size_t begin = share.begin + (reversed ? left - 1 : blocks - left) * block_size;
        work(Range{begin, std::min(begin + block_size, share.end)});
      }
    }
  }

  // Returns when every member has called it.
  void wait_for_team() const;

  // The same, in long work that waits often, at a point from which one thread could do the rest. If
  // the team has been slower than that, member 0 goes on alone, and the others have left.
  void wait_or_disband();
  [[nodiscard]] bool has_left() const { return count == 0; }

 private:
  void offer_blocks(std::size_t blocks) const;

  // Returns how many of the owner's blocks were left, this one included.
  static std::size_t claim_block(std::size_t owner);
};

// What each member does: call(context, member).
struct Task {
  void (*call)(const void* context, Member member);
  const void* context;
};

}  // namespace lanemath
