// CpuMath's counts are signed, and one of zero or less means that there is nothing to do.
#pragma once

#include <cstddef>

namespace lanemath {

constexpr std::size_t exact(int count) { return count > 0 ? static_cast<std::size_t>(count) : 0; }

// For the counts that callers give unpadded, although their buffers are padded.
constexpr std::size_t padded(int count, std::size_t multiple) {
  return (exact(count) + multiple - 1) / multiple * multiple;
}

}  // namespace lanemath
