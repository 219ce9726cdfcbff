#include "dispatch/runtime/team_policy.h"

#include <algorithm>

namespace lanemath {
namespace {

using namespace std::chrono_literals;

// Waking the workers, filling their caches and letting them fall asleep again costs tenths of a
// millisecond of CPU time. It takes a call or a burst this long to make that a small part of it.
constexpr Duration kWorthWaking = 2ms;

// More than an interrupt or a slow wake-up loses, and less than the time slice that a thread loses
// when another takes its core.
constexpr Duration kMostDebt = 1ms;

// Teams that have saved this much had their cores, and their next loss is a new event.
constexpr Duration kProof = 20ms;

// One stall costs a rest of a few milliseconds. On a machine that stays busy the rests grow to a
// quarter of a second plus 16 times the loss, so that trying again costs a few percent at most.
constexpr int kSeverityStep = 8;
constexpr int kMostSeverity = 256;
constexpr int kMostRestPerLoss = 16;

}  // namespace

std::size_t TeamPolicy::begin_call(Clock::time_point now, Duration estimate) {
  load_ = std::max(load_ - (now - latest_), Duration::zero());
  latest_ = now;
  if (largest_team_ < kMaxThreads && now >= rest_ends_) {
    largest_team_ *= 2;
    rest_ends_ = now + rest_;
  }
  return estimate >= kWorthWaking || is_in_burst() ? largest_team_ : 1;
}

void TeamPolicy::end_call(Clock::time_point now, std::size_t threads) {
  // Every thread's time counts, or a team would end the burst by shortening the calls.
  load_ = std::min(load_ + (now - latest_) * static_cast<int>(threads), 2 * kWorthWaking);
  latest_ = now;
}

bool TeamPolicy::is_in_burst() const { return load_ >= kWorthWaking; }

void TeamPolicy::record_saving(Clock::time_point now, Duration saved, std::size_t size) {
  debt_ = std::max(debt_ - saved, Duration::zero());
  if (debt_ > kMostDebt) {
    severity_ = std::min((earned_ >= kProof ? 1 : severity_) * kSeverityStep, kMostSeverity);
    rest_ = severity_ * (kMostDebt + debt_ * kMostRestPerLoss / kMostSeverity);
    rest_ends_ = now + rest_;
    largest_team_ = size / 2;
    debt_ = earned_ = {};
  } else {
    earned_ += saved;
  }
}

}  // namespace lanemath
