// Runs a piece of work on several threads. This is the library's only use of OpenMP.
#pragma once

#include <cstddef>

#include "dispatch/runtime/sizes.h"

namespace lanemath {

// One thread's place in its team.
struct Member {
  std::size_t index = 0;
  std::size_t count = 1;

  [[nodiscard]] Range share_of(std::size_t n, std::size_t grain = 1) const {
    return part_of(n, index, count, grain);
  }

  // Returns when every member has called it.
  void wait_for_team() const;
};

// Whether this thread would have to start a team's threads, and end them, in every call.
bool team_would_be_temporary();

void run_team(std::size_t threads, void (*work)(const void* context, Member), const void* context);

// Calls work(member) on each of up to `threads` threads, in the caller's floating-point mode. The
// team may be smaller than asked, down to the caller alone, so results must not depend on its
// size. `work` must not throw.
template <class Work>
void in_parallel(std::size_t threads, const Work& work) {
  if (threads <= 1) {
    work(Member{});
    return;
  }
  const auto call = [](const void* context, Member member) {
    (*static_cast<const Work*>(context))(member);
  };
  run_team(threads, call, &work);
}

}  // namespace lanemath
