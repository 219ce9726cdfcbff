#include "dispatch/runtime/shared_word.h"

namespace lanemath {

void SharedWord::set(uint32_t value) {
  word_ = value;
  wake();
}

bool SharedWord::replace(uint32_t expected, uint32_t value) {
  const bool replaced = word_.compare_exchange_strong(expected, value);
  if (replaced) {
    wake();
  }
  return replaced;
}

void SharedWord::count_towards(uint32_t goal) {
  if (++word_ == goal) {
    wake();
  }
}

// No wake-up is lost: either the waker sees the sleeper's count, or the system sees the new value.
void SharedWord::sleep(uint32_t value, Duration limit) {
  constexpr int kNoWakerYet = -2;  // -1 is a CPU that the system could not name
  wakers_cpu_ = kNoWakerYet;
  ++sleepers_;
  os::sleep_on(word_, value, limit == kForever ? std::nullopt : std::optional(limit));
  --sleepers_;
  shares_core_ = wakers_cpu_ == os::current_cpu();
}

void SharedWord::wake() {
  if (sleepers_ > 0) {
    wakers_cpu_ = os::current_cpu();
    os::wake_all(word_);
  }
}

}  // namespace lanemath
