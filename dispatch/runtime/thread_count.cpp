#include "dispatch/runtime/thread_count.h"

#include <omp.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <new>

#include "dispatch/os/os.h"
#include "dispatch/runtime/team.h"

namespace lanemath {
namespace {

// 0 until the host sets it, or the default is first needed.
std::atomic<int> thread_cap = 0;

int default_limit() {
  // Not omp_get_max_threads(): that is whatever the host last chose for the calling thread.
  long count = std::min(omp_get_num_procs(), kMaxThreads);
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    const long asked = std::strtol(text, nullptr, 10);
    count = asked > 0 ? std::min(count, asked) : count;
  }
  if (const auto quota = os::cpu_quota()) {
    count = std::min(count, std::lround(std::ceil(*quota)));
  }
  return static_cast<int>(count);
}

// Under `ulimit -v`, the threads' stacks and working memory should leave most of it to the host.
double threads_in_address_space() {
  constexpr double kBytesEach = 32 << 20;
  rlimit space{};
  return getrlimit(RLIMIT_AS, &space) == 0 ? static_cast<double>(space.rlim_cur) / kBytesEach : 1;
}

}  // namespace

void set_thread_limit(int count) { thread_cap = count; }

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

std::size_t threads_worth(double microseconds) {
  // Handing work to a waiting thread and collecting it costs a microsecond or two.
  constexpr double kLeastShare = 8;
  if (microseconds < 2 * kLeastShare) {
    return 1;
  }
  // Starting and ending a thread costs tens of microseconds, and the caller does them one by one.
  constexpr double kCostOfNewThread = 100;
  const double worth = team_would_be_temporary() ? std::sqrt(microseconds / kCostOfNewThread)
                                                 : microseconds / kLeastShare;
  return static_cast<std::size_t>(
      std::clamp<double>(std::min(worth, threads_in_address_space()), 1, thread_limit()));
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
