// The workers are OpenMP's threads by default. But OpenMP's own waits spin for milliseconds, and
// its pool belongs to whichever thread opens a region. So a thread of ours, the keeper, opens one
// region and sleeps in it. The workers stay in that region and wait our way, and each caller takes
// the keeper's place as member 0. The host's pools are never touched, and a forked child simply
// starts another keeper. So does a caller that comes after a long pause, since idle threads end:
// they must not keep a process alive that has no others.
#include "dispatch/runtime/workers.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <span>

#include "dispatch/os/os.h"
#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/shared_word.h"
#include "dispatch/runtime/thread_count.h"
#include "dispatch/runtime/threads.h"

namespace lanemath {

namespace {

// Processors fetch cache lines in pairs.
constexpr std::size_t kApart = 128;

struct Job {
  Task task;
  std::size_t members;
  FloatControls::Mode float_mode;
  uint32_t arrivals;
  Clock::time_point start;
  workers::Waits waits;

  // Alone, the caller would have done every member's work so far, without the waits.
  [[nodiscard]] Duration saving(Duration held_up) const {
    const Duration taken = Clock::now() - start;
    return (taken - std::min(held_up, taken)) * static_cast<int>(members) - taken;
  }
};

// The caller invites, the worker answers, the caller sets it to work, and the worker goes idle. The
// answer proves that the worker has a core, which no share of the work should have to wait for.
enum State : uint32_t { kIdle, kInvited, kPresent, kWorking, kDismissed };

// All that passes between the caller and one worker, in one cache line.
struct alignas(kApart) Seat {
  SharedWord state;
  const Job* job = nullptr;
  std::size_t index = 0;
  Duration held_up{};
  std::atomic<int> cpu = 0;  // the caller's when it invites, and the worker's when it has finished
};

// The blocks of a member's share that nobody has taken. Between uses it is 0 or less.
struct alignas(kApart) Backlog {
  std::atomic<std::ptrdiff_t> blocks = 0;
};

constexpr uint64_t kNever = UINT64_MAX;

struct Pool {
  bool has_keeper = false;
  std::atomic<bool> was_hired = false;  // since the keeper last looked
  SharedWord requested;                 // the largest team that a caller has asked for
  SharedWord answered;                  // the request that `size` answers
  std::size_t size = 0;
  uint32_t arrivals_so_far = 0;  // the caller's copy, which spares it a fetch
  alignas(kApart) SharedWord arrivals;
  alignas(kApart) std::atomic<uint64_t> disbands_at = kNever;  // or a count of arrivals
};

constinit std::atomic<bool> turn_is_taken = false;
constinit Pool pool;
constinit std::array<Seat, kMaxThreads> seats;
constinit std::array<Backlog, kMaxThreads> backlogs;

std::span<Seat> seats_of_team(std::size_t size) { return std::span(seats).first(size - 1); }

}  // namespace

struct Progress {
  const Job& job;
  uint32_t arrivals_due;  // the count of arrivals at which the team's latest wait is over
  Duration latest_wait{};
  Duration held_up{};
  std::optional<Duration> saved_before_disbanding{};
};

namespace {

Progress take_part(const Job& job, std::size_t index) {
  Progress progress{job, job.arrivals};
  job.task.call(job.task.context, {index, job.members, &progress});
  return progress;
}

void serve(std::size_t place) {
  Seat& seat = seats[place];
  Duration linger = kSpin;
  for (;;) {
    seat.state.wait_until([](uint32_t state) { return state != kIdle; }, linger);
    linger = kSpin;
    // The system may wake us on the caller's core, and leave us there for as long as we take turns.
    if (seat.state.get() == kInvited && seat.cpu == os::current_cpu()) {
      os::leave_cpu();
    }
    if (seat.state.replace(kInvited, kPresent)) {
      seat.state.wait_until([](uint32_t state) { return state == kWorking; });
      const ScopedFloatMode mode(seat.job->float_mode);
      linger = seat.job->waits.linger;
      seat.held_up = take_part(*seat.job, seat.index).held_up;
      seat.cpu.store(os::current_cpu(), std::memory_order_relaxed);
      seat.state.set(kIdle);
    } else if (seat.state.replace(kDismissed, kIdle)) {
      return;
    }
  }
}

// Under `ulimit -v`, the threads' stacks and working memory should leave most of it to the host.
std::size_t threads_in_address_space() {
  constexpr uint64_t kBytesEach = 32 << 20;
  return std::clamp<uint64_t>(os::address_space_limit().value_or(UINT64_MAX) / kBytesEach, 1,
                              kMaxThreads);
}

// Returns true when a larger team is wanted, or false, holding the turn, when none has been lately.
bool await_request_after(uint32_t request) {
  constexpr Duration kLongPause = std::chrono::seconds(1);  // beside which a restart costs nothing
  const auto is_new = [=](uint32_t size) { return size != request; };
  for (;;) {
    pool.requested.wait_until(is_new, Duration::zero(), kLongPause);
    if (is_new(pool.requested.get())) {
      return true;
    }
    if (!pool.was_hired.exchange(false) && workers::take_turn()) {
      return false;
    }
  }
}

struct Keeper {
  uint32_t request = 0;
  std::size_t present = 1;
  bool is_wanted = true;
};

void hold_team(std::size_t size, void* context) {
  Keeper& keeper = *static_cast<Keeper*>(context);
  pool.size = keeper.present = size;
  pool.answered.set(keeper.request);
  keeper.is_wanted = await_request_after(keeper.request);
  for (Seat& seat : seats_of_team(size)) {
    seat.state.set(kDismissed);
  }
}

void keep_workers() {
  std::size_t most = threads_in_address_space();
  for (Keeper keeper; keeper.is_wanted;) {
    keeper.request = pool.requested.get();
    const std::size_t more = std::min<std::size_t>(keeper.request, most) - keeper.present;
    if (const std::size_t spare = threads::spare(more); spare < more) {
      most = keeper.present + spare / 2;  // the host needs some room too
    }
    threads::run_together(std::min<std::size_t>(keeper.request, most), hold_team, &keeper, serve);
  }
  workers::forget();
}

// Returns the size of the team: the caller, and the workers that are now present.
std::size_t call_roll(std::span<Seat> invited, Duration patience, Duration& waited) {
  for (Seat& seat : invited) {
    seat.cpu.store(os::current_cpu(), std::memory_order_relaxed);
    seat.state.set(kInvited);
  }
  std::size_t members = 1;
  for (Seat& seat : invited) {
    const auto is_present = [](uint32_t state) { return state == kPresent; };
    waited += seat.state.wait_until(is_present, kSpin, patience - waited);
    if (is_present(seat.state.get()) || !seat.state.replace(kInvited, kIdle)) {
      seat.index = members++;
    }
  }
  return members;
}

}  // namespace

void Member::offer_blocks(std::size_t blocks) const {
  backlogs[index].blocks.store(static_cast<std::ptrdiff_t>(blocks), std::memory_order_relaxed);
}

std::size_t Member::claim_block(std::size_t owner) {
  std::atomic<std::ptrdiff_t>& blocks = backlogs[owner].blocks;
  // Looking first keeps the count of an idle member from falling without end.
  const bool has_some = blocks.load(std::memory_order_relaxed) > 0;
  return has_some ? std::max<std::ptrdiff_t>(blocks.fetch_sub(1, std::memory_order_relaxed), 0) : 0;
}

void Member::wait_for_team() const {
  if (count == 1) {
    return;
  }
  const uint32_t due = progress->arrivals_due += static_cast<uint32_t>(count);
  pool.arrivals.count_towards(due);
  // The count may wrap around, and a quick member may already have arrived at the next wait.
  const auto is_over = [=](uint32_t arrivals) { return static_cast<int32_t>(arrivals - due) >= 0; };
  // After a long wait the others are probably short of cores, and a full spin would be wasted too.
  const Duration spin = progress->latest_wait > 2 * kSpin ? kSpin / 8 : kSpin;
  const Duration waited = progress->latest_wait = pool.arrivals.wait_until(is_over, spin);

  if (waited > Duration::zero() && pool.arrivals.shares_core()) {
    progress->held_up += 2 * waited;  // we take turns, so we hold the other up as long
  } else if (index == 0 || waited > kSpin) {
    progress->held_up += waited;  // a worker's short waits only show that its share is smaller
  }
}

void Member::wait_or_disband() {
  if (count <= 1) {
    return;
  }
  const Job& job = progress->job;
  const uint32_t due = progress->arrivals_due + static_cast<uint32_t>(count);
  if (-job.saving(progress->held_up) > job.waits.most_loss) {
    pool.disbands_at = due;
  }
  wait_for_team();
  if (pool.disbands_at == due) {
    progress->saved_before_disbanding = job.start - Clock::now();  // count it all as lost
    count = index == 0 ? 1 : 0;
  }
}

bool workers::take_turn() { return !turn_is_taken && !turn_is_taken.exchange(true); }

void workers::end_turn() { turn_is_taken.store(false, std::memory_order_release); }

std::size_t workers::hire(std::size_t size, Duration patience) {
  pool.was_hired.store(true, std::memory_order_relaxed);
  if (size > pool.requested.get()) {
    pool.requested.set(static_cast<uint32_t>(size));
    pool.has_keeper = pool.has_keeper || os::start_thread(keep_workers);
    if (pool.has_keeper) {
      pool.answered.wait_until([=](uint32_t request) { return request == size; }, Duration::zero(),
                               patience);
    }
  }
  return pool.answered.get() == pool.requested.get() ? std::min(size, pool.size) : 1;
}

workers::Outcome workers::run(std::size_t size, Task task, Waits waits) {
  const std::span<Seat> invited = seats_of_team(size);
  const Clock::time_point start = Clock::now();
  Duration waited{};
  const Job job{.task = task,
                .members = call_roll(invited, waits.patience, waited),
                .float_mode = FloatControls::read(),
                .arrivals = pool.arrivals_so_far,
                .start = start,
                .waits = waits};
  for (Seat& seat : invited) {
    const bool is_present = seat.state.get() == kPresent;
    seat.job = is_present ? &job : nullptr;
    if (is_present) {
      seat.state.set(kWorking);
    }
  }

  const Progress own = take_part(job, 0);
  pool.arrivals_so_far = own.arrivals_due;
  waited += own.held_up;

  Duration workers_held_up{};
  for (Seat& seat : invited) {
    if (seat.job != nullptr) {
      waited += seat.state.wait_until([](uint32_t state) { return state == kIdle; }, waits.spin);
      // Two threads on one core take turns, whether or not either was seen to wait.
      workers_held_up =
          std::max(workers_held_up, seat.cpu == os::current_cpu() ? kForever : seat.held_up);
    }
  }
  if (own.saved_before_disbanding) {
    pool.disbands_at = kNever;
  }
  // If nobody came, the whole run counts as lost: the workers are waiting for cores.
  const Duration held_up = job.members == 1 ? kForever : std::max(waited, workers_held_up);
  return {job.members, own.saved_before_disbanding.value_or(job.saving(held_up))};
}

void workers::forget() {
  for (Seat& seat : std::span(seats).first(pool.requested.get())) {
    std::construct_at(&seat);
  }
  for (Backlog& backlog : std::span(backlogs).first(pool.requested.get())) {
    std::construct_at(&backlog);
  }
  std::construct_at(&pool);
  end_turn();
}

}  // namespace lanemath
