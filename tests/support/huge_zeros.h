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

// Rows of at least 1,024 zeros that start `stride` floats apart, with nothing usable between them.
// Windows refuses to promise more memory than it has, even if it is never touched.
inline std::shared_ptr<float[]> far_rows(std::size_t rows, std::size_t stride) {
  constexpr std::size_t kLargestPage = 64 << 10;
  const std::size_t bytes = rows * stride * sizeof(float);
  std::byte* pages = reserve_pages(bytes);
  for (std::size_t start = 0; start < bytes; start += stride * sizeof(float)) {
    open_pages(pages + start / kLargestPage * kLargestPage, 2 * kLargestPage);
  }
  return {reinterpret_cast<float*>(pages), [=](float* /*floats*/) { release_pages(pages, bytes); }};
}

}  // namespace lanemath::test
