#include "graph/values/dims.h"

namespace lanemath::graph {

int64_t* Dims::copied(std::size_t capacity) const {
  auto* values = new int64_t[capacity];
  std::ranges::copy(*this, values);
  return values;
}

void Dims::grow(std::size_t count) {
  const std::size_t capacity = std::max(count, 2 * capacity_);
  int64_t* values = copied(capacity);
  release();
  held_.heap = values;
  capacity_ = capacity;
}

}  // namespace lanemath::graph
