// A number that threads change and wait for. A waiter spins, which is quick while the other thread
// is running, and then sleeps, which frees its core if the other thread has lost its own.
#pragma once

#include <atomic>
#include <cstdint>

#include "dispatch/os/os.h"
#include "dispatch/runtime/clock.h"

namespace lanemath {

// Longer than waking a thread takes. Otherwise two threads that wait for each other in turn would
// each fall asleep while the other was still waking up.
inline constexpr Duration kSpin = std::chrono::microseconds(100);

inline constexpr Duration kForever = Duration::max();

class SharedWord {
 public:
  [[nodiscard]] uint32_t get() const { return word_; }

  [[nodiscard]] bool shares_core() const { return shares_core_; }

  // These two wake the waiters.
  void set(uint32_t value);
  bool replace(uint32_t expected, uint32_t value);

  // Adds one, and wakes the waiters only if that makes it `goal`.
  void count_towards(uint32_t goal);

  // Waits until is_ready(value) or for `limit`. Returns about how long that took.
  template <class IsReady>
  Duration wait_until(IsReady is_ready, Duration spin = kSpin, Duration limit = kForever) {
    if (soon(is_ready)) {
      return {};
    }
    const Clock::time_point start = Clock::now();
    Duration waited{};
    do {
      if (waited >= spin || shares_core_) {
        if (const uint32_t value = word_; !is_ready(value)) {
          sleep(value, limit == kForever ? kForever : limit - waited);
        }
        // If it was woken too late for one change, it should be awake for the next.
        spin = Clock::now() - start + kSpin;
      }
      waited = Clock::now() - start;
    } while (waited < limit && !soon(is_ready));
    return waited;
  }

 private:
  // Looks for about as long as a cache line takes to come from another core.
  template <class IsReady>
  [[nodiscard]] bool soon(IsReady is_ready) const {
    constexpr int kLooks = 16;
    for (int look = 0; look < kLooks; ++look) {
      if (is_ready(word_.load())) {
        return true;
      }
      relax();
    }
    return false;
  }

  // Tells the processor that this is a spin, so that it favours the core's other thread.
  static void relax() {
#if defined(__aarch64__)
    asm volatile("isb");
#elif defined(__x86_64__)
    asm volatile("pause");
#endif
  }

  void sleep(uint32_t value, Duration limit);
  void wake();

  os::Word word_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<int> wakers_cpu_ = 0;

  // The latest sleeper woke on its waker's core. Spinning would only keep the waker off it.
  std::atomic<bool> shares_core_ = false;
};

}  // namespace lanemath
