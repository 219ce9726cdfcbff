// A tensor as a checkpoint stores it, and its conversion to floats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dispatch/runtime/error.h"
#include "formats/weights/byte_source.h"
#include "formats/weights/quoted.h"

namespace lanemath {

inline constexpr std::size_t kMaxStoredRank = 64;

// Strides of 0 and tied tensors let a small file stand for any number of elements. This many are
// free, which is enough for the masks and initial states that people expand.
inline constexpr std::size_t kMaxExpandedElements = std::size_t{1} << 24;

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

  // Refuses the file, for a cause that follows the tensor's name in the message.
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail(Failure::bad_file, "tensor ", Quoted{name}, " ", parts...);
  }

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
