// A strided step as loops around one kernel, with everything decided but the addresses.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "graph/steps/step.h"

namespace lanemath::graph {

using Pointers = std::array<void*, kBlockOperands>;

struct Loop {
  std::size_t extent = 1;
  std::array<std::ptrdiff_t, kBlockOperands> strides{};  // in bytes
};

class Loops {
 public:
  Loops() = default;
  explicit Loops(const Step& step);
  Loops(Loops&&) = default;  // a copy's block would point at the original's taps
  Loops& operator=(Loops&&) = default;

  // Each operand's first element. Those that a step lacks repeat its first argument.
  void run(const Pointers& operands) const {
    if (is_one_block_) {
      kernel_(block_, operands.data(), rows_, columns_);
    } else {
      walk(0, operands, loops_[sliced_].extent);
    }
  }

  [[nodiscard]] std::size_t table_bytes() const { return taps_.size() * sizeof(Tap); }

  // Bands and threads cut one loop, or the first two as if they were one. So many slices are worth
  // taking at a time.
  [[nodiscard]] std::size_t slices() const {
    return loops_[sliced_].extent * (spans_two_ ? loops_[0].extent : 1);
  }
  [[nodiscard]] std::size_t grain() const { return grain_; }

  // The bytes by which an operand moves with each part, if the slices make so many equal parts.
  // Empty if it moves unevenly.
  [[nodiscard]] std::optional<std::ptrdiff_t> stride(std::size_t operand, std::size_t parts) const;

  void run(Pointers operands, Range slices) const;

 private:
  void choose_copy(const Step& step);
  void list_terms(const Step& step);
  void choose_reduction(const Step& step);
  void choose_product(const Step& step);
  void choose_slices(const Step& step);
  void walk(std::size_t depth, Pointers operands, std::size_t slice_count) const;

  BlockKernel kernel_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  bool is_one_block_ = false;
  Block block_{};
  std::vector<Loop> loops_;  // the last two are the kernel's rows and columns
  std::vector<Tap> taps_;
  std::size_t sliced_ = 0;
  bool spans_two_ = false;
  std::size_t grain_ = 1;
};

}  // namespace lanemath::graph
