// Rough times in cycles, for choosing layouts and kernels. The choices decide the order of sums, so
// they are made for one imagined CPU, whatever the real one is.
#pragma once

#include <cstdint>

namespace lanemath::graph {

inline constexpr int64_t kPlannedLanes = 16;

// For each element. A copy that transposes or has a stride is slower than one of whole rows.
inline constexpr double kCopyCycles = 0.1;
inline constexpr double kRearrangingCycles = 0.5;
inline constexpr double kInterleavingCycles = 1;  // such a copy stores one element at a time

inline double vectors_for(int64_t elements) {
  const int64_t vectors = (elements + kPlannedLanes - 1) / kPlannedLanes;
  return static_cast<double>(vectors);
}

}  // namespace lanemath::graph
