// Named tensors, in a file or in the caller's memory. A set never changes, so threads may share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dispatch/weights/byte_source.h"

namespace lanemath {

inline constexpr std::size_t kMaxStoredRank = 64;

struct StoredTensor {
  std::string name;
  std::string dtype;  // as safetensors spells it
  std::vector<int64_t> shape;
  std::size_t count = 0;
  std::vector<int64_t> strides;     // in elements; empty means dense and row-major
  const std::byte* data = nullptr;  // in a set without a source
  std::size_t offset = 0;           // in a set with one
};

// The product of the extents, unless one is negative or no memory could hold that many doubles.
std::optional<std::size_t> element_count(std::span<const int64_t> shape);

using Metadata = std::map<std::string, std::string, std::less<>>;

class WeightSet {
 public:
  explicit WeightSet(std::vector<StoredTensor> tensors, Metadata metadata = {},
                     std::unique_ptr<ByteSource> source = nullptr);

  // In the order of their names.
  [[nodiscard]] std::span<const StoredTensor> tensors() const { return tensors_; }
  [[nodiscard]] std::span<const StoredTensor> starting_with(std::string_view prefix) const;

  // Without such a tensor, `find` gives null and `at` fails.
  [[nodiscard]] const StoredTensor* find(std::string_view name) const;
  [[nodiscard]] const StoredTensor& at(std::string_view name) const;

  // Converts a tensor to dense row-major floats. If it fails, it has written nothing.
  void read(const StoredTensor& tensor, float* values) const;
  [[nodiscard]] std::vector<float> read(const StoredTensor& tensor) const;

  [[nodiscard]] const Metadata& metadata() const { return metadata_; }
  [[nodiscard]] const std::string& metadata_json() const { return metadata_json_; }

 private:
  std::vector<StoredTensor> tensors_;
  Metadata metadata_;
  std::string metadata_json_;
  std::unique_ptr<ByteSource> source_;
};

}  // namespace lanemath
