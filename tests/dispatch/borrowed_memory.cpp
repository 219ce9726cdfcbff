#include "dispatch/runtime/borrowed_memory.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

#include "tests/support/catch.h"

using lanemath::borrow_memory;

namespace {

constexpr std::size_t kMib = 1 << 20;
constexpr std::byte kMark{0x5a};

// Pages that come fresh from the system are zeros.
bool pages_are_kept(std::size_t bytes) {
  borrow_memory(bytes)[bytes / 2] = kMark;
  return borrow_memory(bytes)[bytes / 2] == kMark;
}

}  // namespace

TEST_CASE("a call's memory is kept for the next, unless it is huge") {
  CHECK(pages_are_kept(4 * kMib));
  CHECK(pages_are_kept(32 * kMib));
  CHECK_FALSE(pages_are_kept(33 * kMib));
}

TEST_CASE("calls that run at the same time never share memory") {
  constexpr std::size_t kThreads = 24;  // more than there are spare blocks
  std::atomic<int> clashes = 0;
  std::vector<std::thread> threads;
  for (std::size_t index = 0; index < kThreads; ++index) {
    threads.emplace_back([&clashes, index] {
      const auto mark = static_cast<std::byte>(index);
      for (std::size_t turn = 0; turn < 200; ++turn) {
        const std::size_t bytes = 1 + (index + turn) % kThreads * 8000;  // small and kept
        const auto memory = borrow_memory(bytes);
        std::fill_n(memory.get(), bytes, mark);
        std::this_thread::yield();
        const std::size_t intact = std::count(memory.get(), memory.get() + bytes, mark);
        clashes += intact == bytes ? 0 : 1;
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  CHECK(clashes == 0);
}
