#include <windows.h>

#include <new>

#include "tests/support/pages.h"

namespace lanemath::test {

std::byte* reserve_pages(std::size_t bytes) {
  void* pages = VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_NOACCESS);
  if (pages == nullptr) {
    throw std::bad_alloc();
  }
  return static_cast<std::byte*>(pages);
}

void open_pages(std::byte* pages, std::size_t bytes) {
  if (VirtualAlloc(pages, bytes, MEM_COMMIT, PAGE_READWRITE) == nullptr) {
    throw std::bad_alloc();
  }
}

void release_pages(std::byte* pages, std::size_t /*bytes*/) { VirtualFree(pages, 0, MEM_RELEASE); }

}  // namespace lanemath::test
