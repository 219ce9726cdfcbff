#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

#include "dispatch/os/os.h"

namespace lanemath::os {

void sleep_on(const Word& word, std::uint32_t value,
              std::optional<std::chrono::nanoseconds> timeout) noexcept {
  const auto nanoseconds = timeout ? timeout->count() : 0;
  const timespec span{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout ? &span : nullptr);
}

void wake_all(const Word& word) noexcept { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX); }

}  // namespace lanemath::os
