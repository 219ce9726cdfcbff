// The standard library's threads, for a build without OpenMP.
#include <exception>
#include <thread>
#include <vector>

#include "dispatch/os/os.h"
#include "dispatch/runtime/thread_count.h"
#include "dispatch/runtime/threads.h"

namespace lanemath::threads {

int most() { return kMaxThreads; }

int processors() { return os::cpu_count(); }

bool is_in_hosts_team() { return false; }

std::size_t spare(std::size_t wanted) { return os::spare_threads(wanted, 0); }

void run_together(std::size_t size, void (*lead)(std::size_t size, void* context), void* context,
                  void (*serve)(std::size_t index)) {
  std::vector<std::thread> others;
  try {
    while (others.size() + 1 < size) {
      others.emplace_back(serve, others.size());
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a smaller team will do
  }
  lead(others.size() + 1, context);
  for (std::thread& other : others) {
    other.join();
  }
}

}  // namespace lanemath::threads
