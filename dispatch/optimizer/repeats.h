// Finds the positions of a list that hold the same row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lanemath {

class Repeats {
 public:
  // What next() gives at a row's last position. No position follows another and is 0.
  static constexpr std::size_t kNone = 0;

  explicit Repeats(std::span<const int64_t> rows);

  [[nodiscard]] bool is_first(std::size_t position) const { return !links_[position].is_repeat; }
  [[nodiscard]] std::size_t next(std::size_t position) const { return links_[position].next; }

 private:
  struct Link {
    std::size_t next : 63;
    bool is_repeat : 1;
  };

  std::vector<Link> links_;
};

}  // namespace lanemath
