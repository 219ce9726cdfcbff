// Gigabytes of zeros, of which only the pages that a test writes take memory.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>

namespace lanemath::test {

inline std::shared_ptr<float[]> huge_zeros(std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return {static_cast<float*>(memory), [bytes](float* floats) { munmap(floats, bytes); }};
}

}  // namespace lanemath::test
