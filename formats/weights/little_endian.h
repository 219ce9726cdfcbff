#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace lanemath {

// The number in the first eight bytes, or in as many as there are.
inline uint64_t little_endian(std::string_view bytes) {
  uint64_t number = 0;
  std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof number));
  return number;
}

}  // namespace lanemath
