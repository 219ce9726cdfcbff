// OpenMP's threads, so that its variables place them and size their stacks.
#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "dispatch/os/os.h"
#include "dispatch/runtime/thread_count.h"
#include "dispatch/runtime/threads.h"

namespace lanemath::threads {
namespace {

// The stack that the environment gives OpenMP's threads, or 0. The unit is K unless one follows.
std::size_t stack_bytes() {
  for (const char* name : {"OMP_STACKSIZE", "GOMP_STACKSIZE"}) {
    if (const char* text = std::getenv(name)) {
      char* rest = nullptr;
      const std::size_t count = std::strtoul(text, &rest, 10);
      const std::size_t unit = std::string_view("BbKkMmGg").find(rest[std::strspn(rest, " ")]);
      return count << (unit == std::string_view::npos ? 10 : unit / 2 * 10);
    }
  }
  return 0;
}

// LLVM's threads allocate as they start, and glibc then maps a heap of 64 MiB for each, by way of
// twice that. Its runtime may stand in for the one that we were linked with, as in conda.
std::size_t heap_bytes() {
  constexpr std::size_t kWhileMappingAHeap = 128 << 20;
  const bool is_llvm = os::find_symbol(nullptr, "__kmpc_fork_call") != nullptr;
  return is_llvm && os::address_space_limit() ? kWhileMappingAHeap : 0;
}

}  // namespace

int most() { return kMaxThreads; }

int processors() {
  // It knows the whole mask even if OMP_PROC_BIND has pinned this thread, but it may give 0 on
  // Windows with more than 64 processors.
  const int count = omp_get_num_procs();
  return count > 0 ? count : os::cpu_count();
}

bool is_in_hosts_team() { return omp_get_level() > 0; }

// OpenMP ends the process if it cannot start a thread, so we try first.
std::size_t spare(std::size_t wanted) {
  return os::spare_threads(wanted, stack_bytes() + heap_bytes());
}

void run_together(std::size_t size, void (*lead)(std::size_t size, void* context), void* context,
                  void (*serve)(std::size_t index)) {
#pragma omp parallel num_threads(size)
  if (const int number = omp_get_thread_num(); number > 0) {
    serve(number - 1);
  } else {
    lead(omp_get_num_threads(), context);
  }
}

}  // namespace lanemath::threads
