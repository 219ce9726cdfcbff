#include "tests/guest/watched_heap.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <new>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* block);
}

namespace {

lanemath::test::Failures failing;
std::atomic<int64_t> allocations = 0;
std::atomic<int64_t> live_bytes = 0;
std::atomic<int64_t> peak_bytes = 0;

template <class Allocate>
void* watched(const Allocate& allocate) {
  const int64_t number = allocations++;
  if (number >= failing.first && number < failing.end) {
    errno = ENOMEM;
    return nullptr;
  }
  void* block = allocate();
  peak_bytes = std::max<int64_t>(peak_bytes, live_bytes += malloc_usable_size(block));
  return block;
}

}  // namespace

extern "C" {

void* malloc(std::size_t size) {
  return watched([=] { return __libc_malloc(size); });
}

void* calloc(std::size_t count, std::size_t size) {
  return watched([=] { return __libc_calloc(count, size); });
}

void* aligned_alloc(std::size_t alignment, std::size_t size) {
  return watched([=] { return __libc_memalign(alignment, size); });
}

void free(void* block) {
  live_bytes -= malloc_usable_size(block);
  __libc_free(block);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

// Whoever asks this way can do without, as std::stable_sort does, so its failure is no error.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  void* block = __libc_malloc(size);
  live_bytes += static_cast<int64_t>(malloc_usable_size(block));
  return block;
}

namespace lanemath::test {

void start_watching(Failures failures) {
  allocations = live_bytes = peak_bytes = 0;
  failing = failures;
}

HeapUse stop_watching() {
  failing = {};
  return {allocations, live_bytes, peak_bytes};
}

}  // namespace lanemath::test
