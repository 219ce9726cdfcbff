// A tensor as a checkpoint stores it, and its conversion to floats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dispatch/weights/byte_source.h"

namespace lanemath {

inline constexpr std::size_t kMaxStoredRank = 64;

struct StoredTensor {
  std::string name;
  std::string dtype;  // as safetensors spells it
  std::vector<int64_t> shape;
  std::size_t count = 0;
  std::vector<int64_t> strides;  // in elements; empty means dense and row-major

  // The first element is `offset` bytes into the source, in which no stride is negative and the
  // reader has checked that every element lies. Without a source it is at `data`.
  Source source;
  std::size_t offset = 0;
  const std::byte* data = nullptr;

  // Sets the shape and the count from a file, and refuses the file if they are out of range.
  void set_shape(std::vector<int64_t> extents);

  // Refuses a type that cannot be converted.
  void require_floats() const;

  // Converts to dense row-major floats, with 64 KiB of working memory. If a file fails, some of
  // the values may have been written.
  void read(float* values) const;
  [[nodiscard]] std::vector<float> read() const;
};

// The product of the extents, unless one is negative or no memory could hold that many doubles.
std::optional<std::size_t> element_count(std::span<const int64_t> shape);

}  // namespace lanemath
