// Nested loops over some axes of several views at once, as few and as long as the strides allow.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "dispatch/runtime/sizes.h"
#include "dispatch/tensor/view.h"

namespace lanemath {

// A position counts the iterations in order. Offsets and strides are in elements, one for each
// view.
template <std::size_t kViews>
class LoopNest {
 public:
  using Offsets = std::array<int64_t, kViews>;

  struct Loop {
    std::size_t extent;
    Offsets strides;

    [[nodiscard]] bool is_contiguous() const {
      return extent == 1 || std::ranges::all_of(strides, [](int64_t step) { return step == 1; });
    }
  };

  // Starts as one loop of one iteration.
  LoopNest() { loops_[0] = {1, {}}; }

  // Adds an innermost loop, or lengthens the one that it continues in every view.
  void add(std::size_t extent, const Offsets& strides) {
    if (extent == 1) {
      return;
    }
    size_ *= extent;
    const Loop last = inner();
    if (last.extent == 1 || last.strides == advanced({}, strides, extent)) {
      loops_[depth_ - 1] = {last.extent * extent, strides};
    } else {
      loops_[depth_++] = {extent, strides};
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t depth() const { return depth_; }
  [[nodiscard]] std::span<const Loop> loops() const { return {loops_.data(), depth_}; }
  [[nodiscard]] const Loop& inner() const { return loops_[depth_ - 1]; }

  [[nodiscard]] Offsets offsets_at(std::size_t position) const {
    Offsets offsets{};
    for (std::size_t level = depth_ - 1; level > 0; --level) {
      offsets = advanced(offsets, loops_[level].strides, position % loops_[level].extent);
      position /= loops_[level].extent;
    }
    return advanced(offsets, loops_[0].strides, position);
  }

  // Calls run(offsets, count) for each stretch of the inner loop within `positions`, in order.
  template <class Run>
  void for_each_run(Range positions, const Run& run) const {
    for (std::size_t position = positions.begin; position < positions.end;) {
      const std::size_t count =
          std::min(positions.end - position, inner().extent - position % inner().extent);
      run(offsets_at(position), count);
      position += count;
    }
  }

 private:
  static Offsets advanced(Offsets offsets, const Offsets& strides, std::size_t steps) {
    for (std::size_t view = 0; view < kViews; ++view) {
      offsets[view] += strides[view] * static_cast<int64_t>(steps);
    }
    return offsets;
  }

  std::size_t size_ = 1;
  std::size_t depth_ = 1;
  std::array<Loop, kMaxRank> loops_;  // only `depth_` of them are set
};

}  // namespace lanemath
