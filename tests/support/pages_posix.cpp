#include <sys/mman.h>

#include <new>

#include "tests/support/pages.h"

namespace lanemath::test {

std::byte* reserve_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return static_cast<std::byte*>(pages);
}

void open_pages(std::byte* pages, std::size_t bytes) {
  if (mprotect(pages, bytes, PROT_READ | PROT_WRITE) != 0) {
    throw std::bad_alloc();
  }
}

void release_pages(std::byte* pages, std::size_t bytes) { munmap(pages, bytes); }

}  // namespace lanemath::test
