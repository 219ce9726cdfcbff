#include "dispatch/runtime/thread_count.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <new>
#include <string_view>

#include "dispatch/os/os.h"
#include "dispatch/runtime/threads.h"

namespace lanemath {
namespace {

// 0 until the host sets it, or the default is first needed.
std::atomic<int> thread_cap = 0;

bool environment_fixes_teams() noexcept {
  return std::string_view(os::setting("LANEMATH_THREAD_POLICY").data()) == "fixed";
}

std::atomic<bool> is_fixed = environment_fixes_teams();

int default_limit() {
  long count = std::min(threads::processors(), threads::most());
  // Not omp_get_max_threads(): that is whatever the host last chose for the calling thread.
  const long asked = std::strtol(os::setting("OMP_NUM_THREADS").data(), nullptr, 10);
  count = asked > 0 ? std::min(count, asked) : count;
  if (const auto quota = os::cpu_quota()) {
    count = std::min(count, std::lround(std::ceil(*quota)));
  }
  return static_cast<int>(count);
}

}  // namespace

void set_thread_limit(int count) {
  is_fixed = environment_fixes_teams();
  thread_cap = std::min(count, threads::most());
}

int thread_limit() noexcept {
  int count = thread_cap;
  if (count > 0) {
    return count;
  }
  try {
    const int found = default_limit();
    return thread_cap.compare_exchange_strong(count, found) ? found : count;
  } catch (const std::bad_alloc&) {
    return 1;
  }
}

bool teams_are_fixed() { return is_fixed; }

std::size_t threads_worth(double microseconds) {
  if (microseconds < 2 * kLeastShare) {
    return 1;
  }
  return static_cast<std::size_t>(std::min<double>(microseconds / kLeastShare, thread_limit()));
}

double product_microseconds(std::size_t rows, std::size_t inputs, std::size_t outputs) {
  constexpr double kMultiplicationsPerMicrosecond = 1e5;
  constexpr double kRowsWorthOfFetching = 3;
  constexpr double kInputsWorthOfFinishing = 16;
  return (static_cast<double>(rows) + kRowsWorthOfFetching) *
         (static_cast<double>(inputs) + kInputsWorthOfFinishing) * static_cast<double>(outputs) /
         kMultiplicationsPerMicrosecond;
}

}  // namespace lanemath
