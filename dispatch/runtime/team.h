// The threads of one call.
//   Team team(microseconds);
//   ... plan, and get memory, for team.size() threads ...
//   team.run(threads, [&](Member member) { ... });
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "dispatch/runtime/clock.h"
#include "dispatch/runtime/member.h"

namespace lanemath {

class Team {
 public:
  // For a call that would take about so long on one thread. With 0, or a limit of one thread, the
  // caller works alone, and nothing is allocated, locked or asked of the system.
  explicit Team(double microseconds, std::size_t most_threads = SIZE_MAX);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  [[nodiscard]] std::size_t size() const { return size_; }

  // Calls work(member) on each of up to `threads` threads, in the caller's floating-point mode.
  // There may be fewer than size() allows, down to the caller alone, so results must not depend on
  // their number. `work` must not throw.
  template <class Work>
  void run(std::size_t threads, const Work& work) {
    if (std::min(threads, size_) <= 1) {
      work(Member{});
      return;
    }
    const auto call = [](const void* context, Member member) {
      (*static_cast<const Work*>(context))(member);
    };
    run_together(threads, {call, &work});
  }

 private:
  void run_together(std::size_t threads, Task task);

  std::size_t size_ = 1;
  std::size_t most_members_ = 1;  // in any run so far
  bool has_turn_ = false;
  Duration estimate_{};
};

}  // namespace lanemath
