// Named tensors, in a file or in the caller's memory. A set never changes, so threads may share it.
#pragma once

#include <any>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/weights/metadata.h"
#include "formats/weights/stored_tensor.h"

namespace lanemath {

// What a reader finds in a checkpoint.
struct Contents {
  std::vector<StoredTensor> tensors{};
  Metadata metadata{};           // in valid UTF-8
  const char* format = nullptr;  // which the table of formats gives, unless the reader knows better
  std::any graph{};              // of a format that has one, for that format's loader
};

class WeightSet {
 public:
  explicit WeightSet(Contents contents);

  [[nodiscard]] const Contents& contents() const { return contents_; }
  [[nodiscard]] const char* format() const {
    return contents_.format == nullptr ? "tensors" : contents_.format;
  }

  // In the order of their names.
  [[nodiscard]] std::span<const StoredTensor> tensors() const { return contents_.tensors; }
  [[nodiscard]] std::span<const StoredTensor> starting_with(std::string_view prefix) const;

  // Without such a tensor, `find` gives null and `at` fails.
  [[nodiscard]] const StoredTensor* find(std::string_view name) const;
  [[nodiscard]] const StoredTensor& at(std::string_view name) const;

  // Tied, expanded and compressed tensors let a small file stand for any number of elements. Up to
  // this many, memory stays in proportion to the files. The caller's own tensors have no limit.
  [[nodiscard]] uint64_t element_limit() const { return element_limit_; }

  // Fails for a shard that was read alone, in which a missing tensor proves nothing.
  void require_whole() const;

  [[nodiscard]] const Metadata& metadata() const { return contents_.metadata; }
  [[nodiscard]] const std::string& metadata_json() const { return metadata_json_; }

 private:
  Contents contents_;
  std::string metadata_json_;
  uint64_t element_limit_;
};

}  // namespace lanemath
