#include "dispatch/runtime/spare_threads.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "dispatch/runtime/thread_count.h"

namespace lanemath {

std::size_t spare_threads(std::size_t wanted) noexcept {
  const auto pass_gate = [](void* gate) -> void* {
    const std::scoped_lock passing(*static_cast<std::mutex*>(gate));
    return nullptr;
  };
  std::array<pthread_t, kMaxThreads> threads;
  std::size_t started = 0;
  std::mutex gate;
  {
    const std::scoped_lock closed(gate);
    while (started < std::min(wanted, threads.size()) &&
           pthread_create(&threads[started], nullptr, pass_gate, &gate) == 0) {
      ++started;
    }
  }
  for (std::size_t i = 0; i < started; ++i) {
    pthread_join(threads[i], nullptr);
  }
  return started;
}

}  // namespace lanemath
