#include "dispatch/runtime/team.h"

#include "dispatch/os/os.h"
#include "dispatch/runtime/shared_word.h"
#include "dispatch/runtime/team_policy.h"
#include "dispatch/runtime/thread_count.h"
#include "dispatch/runtime/threads.h"
#include "dispatch/runtime/workers.h"

namespace lanemath {
namespace {

using namespace std::chrono_literals;

// Enough for a core to come out of its deepest sleep.
constexpr Duration kWakingPatience = 300us;

// New threads may never start while we wait, if the caller is a library's initialiser and so holds
// the loader's lock.
constexpr Duration kHiringPatience = 100ms;

// Disbanding slows the whole rest of a call, so it takes more than one lost time slice.
constexpr Duration kMostLoss = 5ms;

// It goes with the workers' turn.
constinit TeamPolicy policy;

void start_afresh() {
  workers::forget();
  policy = {};
}

const bool survives_fork = os::call_in_forked_child(start_afresh);

}  // namespace

Team::Team(double microseconds, std::size_t most_threads) {
  has_turn_ =
      most_threads > 1 && microseconds >= 2 * kLeastShare && survives_fork && workers::take_turn();
  if (!has_turn_) {
    return;
  }
  constexpr double kLongestEstimate = 1e9;
  estimate_ = 1us * static_cast<int64_t>(std::min(microseconds, kLongestEstimate));
  const std::size_t advised = policy.begin_call(Clock::now(), estimate_);
  const std::size_t allowed = teams_are_fixed() ? most_threads : std::min(advised, most_threads);

  // A call that stays alone does not even ask for the thread limit, which allocates at first.
  const std::size_t wanted = allowed == 1 ? 1 : std::min(allowed, threads_worth(microseconds));
  if (wanted > 1 && !threads::is_in_hosts_team()) {
    size_ = workers::hire(wanted, teams_are_fixed() ? kForever : kHiringPatience);
  }
}

Team::~Team() {
  if (has_turn_) {
    policy.end_call(Clock::now(), most_members_);
    workers::end_turn();
  }
}

void Team::run_together(std::size_t threads, Task task) {
  threads = std::min(threads, size_);
  // A longer call can afford longer waits, and its members finish further apart.
  const Duration slack = std::min<Duration>(estimate_ / 16, 1ms);
  const bool more_may_follow = policy.is_in_burst() || most_members_ > 1;
  const workers::Waits waits{.patience = teams_are_fixed() ? kForever : kWakingPatience + slack,
                             .spin = kSpin + slack,
                             .linger = more_may_follow ? kSpin + slack : Duration::zero(),
                             .most_loss = teams_are_fixed() ? kForever : kMostLoss};
  const auto [members, saved] = workers::run(threads, task, waits);
  most_members_ = std::max(most_members_, members);
  policy.record_saving(Clock::now(), saved, threads);
  if (!teams_are_fixed()) {
    size_ = std::min(size_, policy.largest_team());
  }
}

}  // namespace lanemath
