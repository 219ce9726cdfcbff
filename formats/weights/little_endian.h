#pragma once

#include <algorithm>
#include <cstddef>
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

// A size from a file. One that no memory could hold stays that large where sizes have 32 bits.
inline std::size_t as_size(uint64_t number) {
  return static_cast<std::size_t>(std::min<uint64_t>(number, SIZE_MAX));
}

}  // namespace lanemath
