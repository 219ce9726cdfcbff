#include "dispatch/runtime/team.h"

#include <omp.h>

#include "dispatch/runtime/float_mode.h"

namespace lanemath {

void Member::wait_for_team() const {
  // Alone, we may be inside the host's parallel region, and a barrier would bind to that.
  if (count > 1) {
#pragma omp barrier
  }
}

void run_team(std::size_t threads, void (*work)(const void*, Member), const void* context) {
  if (omp_in_parallel() != 0) {
    work(context, Member{});
    return;
  }
  const unsigned callers_mode = ScopedFloatMode::current();
#pragma omp parallel num_threads(threads)
  {
    const ScopedFloatMode mode(callers_mode);
    work(context, {.index = static_cast<std::size_t>(omp_get_thread_num()),
                   .count = static_cast<std::size_t>(omp_get_num_threads())});
  }
}

}  // namespace lanemath
