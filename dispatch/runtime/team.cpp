// OpenMP keeps a pool of idle threads for every thread that has led a team, and knows nothing of
// fork. A guest in someone else's process has to rein that in:
// - One team runs at a time. A caller that finds it busy works alone, since the cores are taken.
// - Only a few callers keep their pools. Any other lets its pool go after the call.
// - A thread lets its pool go before it forks, or the child would wait for threads it lacks.
#include "dispatch/runtime/team.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/spare_threads.h"
#include "dispatch/runtime/thread_count.h"

namespace lanemath {
namespace {

constexpr int kMostPools = 3;

std::atomic<bool> team_is_busy = false;
std::atomic<int> pools = 0;

// Lowered for good if the process runs out of room for threads. Guarded by team_is_busy.
std::size_t largest_team = kMaxThreads;

// Holds the size of each thread's latest team, or 0 if it keeps no pool.
pthread_key_t pool_key;

// Looked up rather than linked: the host may have loaded a libgomp that is too old to have it.
decltype(&omp_pause_resource_all) pause_openmp = nullptr;

std::size_t pool_size() { return reinterpret_cast<std::uintptr_t>(pthread_getspecific(pool_key)); }

void record_pool_size(std::size_t size) {
  pools += (size > 0 ? 1 : 0) - (pool_size() > 0 ? 1 : 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  pthread_setspecific(pool_key, reinterpret_cast<void*>(size));
}

void release_pool() {
  if (pause_openmp != nullptr && pause_openmp(omp_pause_soft) == 0) {
    record_pool_size(0);
  }
}

void start_afresh_in_child() {
  // A pool that could not be released is unusable here, so the child works alone.
  team_is_busy = pause_openmp == nullptr || pool_size() > 0;
  pools = 0;
}

[[gnu::constructor]] void prepare_for_teams() {
  pause_openmp =
      reinterpret_cast<decltype(pause_openmp)>(dlsym(RTLD_DEFAULT, "omp_pause_resource_all"));
  team_is_busy = pthread_key_create(&pool_key, [](void* /*size*/) { --pools; }) != 0 ||
                 pthread_atfork(release_pool, nullptr, start_afresh_in_child) != 0;
}

std::size_t affordable_team(std::size_t wanted) {
  wanted = std::min(wanted, largest_team);
  const std::size_t present = std::max<std::size_t>(pool_size(), 1);
  if (wanted <= present) {
    return wanted;
  }
  const std::size_t spare = spare_threads(wanted - present);
  if (present + spare < wanted) {
    largest_team = present + spare / 2;  // the host needs some room too
  }
  return std::min(wanted, largest_team);
}

void lead_team(std::size_t threads, void (*work)(const void*, Member), const void* context) {
  const unsigned callers_mode = ScopedFloatMode::current();
#pragma omp parallel num_threads(threads)
  {
    const ScopedFloatMode mode(callers_mode);
    work(context, {.index = static_cast<std::size_t>(omp_get_thread_num()),
                   .count = static_cast<std::size_t>(omp_get_num_threads())});
  }
  record_pool_size(threads);
  if (pools > kMostPools) {
    release_pool();
  }
}

}  // namespace

void Member::wait_for_team() const {
  // Alone, we may be inside the host's parallel region, and a barrier would bind to that.
  if (count > 1) {
#pragma omp barrier
  }
}

bool team_would_be_temporary() { return pools >= kMostPools && pool_size() == 0; }

void run_team(std::size_t threads, void (*work)(const void*, Member), const void* context) {
  if (omp_get_level() == 0 && !team_is_busy.exchange(true)) {
    threads = affordable_team(threads);
    if (threads > 1) {
      lead_team(threads, work, context);
    }
    team_is_busy = false;
    if (threads > 1) {
      return;
    }
  }
  work(context, Member{});
}

}  // namespace lanemath
