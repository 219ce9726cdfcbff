#include "dispatch/runtime/spare_threads.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string_view>

#include "dispatch/runtime/thread_count.h"

namespace lanemath {
namespace {

// The stack that the environment gives OpenMP's threads, or 0. The unit is K unless one follows.
std::size_t openmp_stack_bytes() {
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

}  // namespace

std::size_t spare_threads(std::size_t wanted) noexcept {
  const auto pass_gate = [](void* gate) -> void* {
    const std::scoped_lock passing(*static_cast<std::mutex*>(gate));
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // This refuses a size that is too small, such as 0, and the default then stays.
  pthread_attr_setstacksize(&attributes, openmp_stack_bytes());

  std::array<pthread_t, kMaxThreads> threads;
  std::size_t started = 0;
  std::mutex gate;
  {
    const std::scoped_lock closed(gate);
    while (started < std::min(wanted, threads.size()) &&
           pthread_create(&threads[started], &attributes, pass_gate, &gate) == 0) {
      ++started;
    }
  }
  for (std::size_t i = 0; i < started; ++i) {
    pthread_join(threads[i], nullptr);
  }
  pthread_attr_destroy(&attributes);
  return started;
}

}  // namespace lanemath
