// Gigabytes of zeros, of which only the pages that a test writes take memory.
#pragma once

#include <cstddef>
#include <memory>

#include "tests/support/pages.h"

namespace lanemath::test {

inline std::shared_ptr<float[]> huge_zeros(std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  std::byte* pages = reserve_pages(bytes);
  open_pages(pages, bytes);
  return {reinterpret_cast<float*>(pages), [=](float* /*floats*/) { release_pages(pages, bytes); }};
}

}  // namespace lanemath::test
