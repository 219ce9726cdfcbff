// Arithmetic on counts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "dispatch/runtime/error.h"

namespace lanemath {

constexpr std::size_t divide_up(std::size_t n, std::size_t divisor) {
  return (n + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t n, std::size_t multiple) {
  return divide_up(n, multiple) * multiple;
}

// No array in a process is larger, and sums of a few such sizes cannot overflow.
inline constexpr std::size_t kMaxBytes = std::size_t{1} << (sizeof(std::size_t) == 8 ? 56 : 30);

// The product of non-negative factors, refused if it passes kMaxBytes. `what` names it.
template <class... Factors>
std::size_t checked_product(const char* what, Factors... factors) {
  if (((factors == 0) || ...)) {
    return 0;
  }
  std::size_t product = 1;
  const bool overflows = (__builtin_mul_overflow(product, factors, &product) || ...);
  require(!overflows && product <= kMaxBytes, "the size of ", what, " overflows");
  return product;
}

struct Range {
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

// Walks a range in blocks of `size`; the last may be shorter.
//   for (const Range block : Blocks({0, n}, 64))
class Blocks {
 public:
  Blocks(Range range, std::size_t size) : left_(range), size_(size) {}

  [[nodiscard]] Blocks begin() const { return *this; }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }
  bool operator==(std::default_sentinel_t /*end*/) const { return left_.begin >= left_.end; }
  Range operator*() const { return {left_.begin, std::min(left_.begin + size_, left_.end)}; }
  void operator++() { left_.begin += size_; }

 private:
  Range left_;
  std::size_t size_;
};

// Part `index` of [0, n) cut into `parts` nearly equal ranges that start on multiples of `grain`.
constexpr Range part_of(std::size_t n, std::size_t index, std::size_t parts,
                        std::size_t grain = 1) {
  const std::size_t grains = divide_up(n, grain);
  const auto start = [&](std::size_t part) {
    return std::min(n, (grains / parts * part + std::min(part, grains % parts)) * grain);
  };
  return {start(index), start(index + 1)};
}

// The block size, a multiple of `grain`, that cuts n > 0 into the fewest and most nearly equal
// blocks of at most `limit`, or of one grain if that is larger.
constexpr std::size_t even_block(std::size_t n, std::size_t limit, std::size_t grain = 1) {
  const std::size_t grains = divide_up(n, grain);
  const std::size_t blocks = divide_up(grains, std::max<std::size_t>(limit / grain, 1));
  return divide_up(grains, blocks) * grain;
}

}  // namespace lanemath
