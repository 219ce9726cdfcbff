#pragma once

#include <array>
#include <cstddef>

namespace lanemath {

// Numbered as the public constants are.
enum class ElementType {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64,
  float16,
  bfloat16
};

inline std::size_t size_of(ElementType type) {
  static constexpr std::array<std::size_t, 12> kSizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 2, 2};
  return kSizes[static_cast<std::size_t>(type)];
}

inline const char* name_of(ElementType type) {
  static constexpr std::array kNames{"INT8",    "UINT8",   "INT16",   "UINT16",
                                     "INT32",   "UINT32",  "INT64",   "UINT64",
                                     "FLOAT32", "FLOAT64", "FLOAT16", "BFLOAT16"};
  return kNames[static_cast<std::size_t>(type)];
}

}  // namespace lanemath
