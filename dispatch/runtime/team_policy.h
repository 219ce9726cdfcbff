// Decides how many threads a call gets, from what recent calls have shown. Results do not depend on
// the number, so it is free to adapt. It only does arithmetic on the times that it is given.
#pragma once

#include <cstddef>

#include "dispatch/runtime/clock.h"
#include "dispatch/runtime/thread_count.h"

namespace lanemath {

class TeamPolicy {
 public:
  // The most threads to use for a call that would take `estimate` alone.
  std::size_t begin_call(Clock::time_point now, Duration estimate);
  void end_call(Clock::time_point now, std::size_t threads);

  // Whether calls have lately filled more of the time than the gaps between them.
  [[nodiscard]] bool is_in_burst() const;

  // A team of `size` has saved so much time over working alone, or lost it if that is negative.
  void record_saving(Clock::time_point now, Duration saved, std::size_t size);

  // The largest team that is worth trying at present.
  [[nodiscard]] std::size_t largest_team() const { return largest_team_; }

 private:
  Clock::time_point latest_;  // the start or end of the latest call
  Duration load_{};           // time in calls less time between them, within bounds

  Duration debt_{};    // what teams have lost and not yet made good
  Duration earned_{};  // their net saving since the last cut
  int severity_ = 1;   // grows with each cut that soon follows another

  // A cut halves it, and each rest that ends doubles it.
  std::size_t largest_team_ = kMaxThreads;
  Duration rest_{};
  Clock::time_point rest_ends_;
};

}  // namespace lanemath
