#include "dispatch/runtime/thread_count.h"

#include <omp.h>

#include <algorithm>
#include <atomic>

namespace lanemath {
namespace {

std::atomic<int> chosen_limit = 0;

int default_limit() {
  static const int limit = std::min(omp_get_max_threads(), kMaxThreads);
  return limit;
}

}  // namespace

void set_thread_limit(int count) { chosen_limit = count; }

int thread_limit() {
  const int chosen = chosen_limit;
  return chosen > 0 ? chosen : default_limit();
}

std::size_t threads_worth(double microseconds) {
  // Handing work to a waiting thread and collecting it costs a microsecond or two.
  constexpr double kLeastShare = 8;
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
