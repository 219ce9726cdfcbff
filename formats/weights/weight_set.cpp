#include "formats/weights/weight_set.h"

#include <algorithm>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/weights/quoted.h"

namespace lanemath {

WeightSet::WeightSet(Contents contents)
    : contents_(std::move(contents)), metadata_json_(to_json(contents_.metadata)) {
  std::vector<StoredTensor>& tensors = contents_.tensors;
  std::sort(tensors.begin(), tensors.end(),
            [](const StoredTensor& a, const StoredTensor& b) { return a.name < b.name; });
  for (std::size_t i = 1; i < tensors.size(); ++i) {
    if (tensors[i - 1].name == tensors[i].name) {
      fail(tensors[i].source == nullptr ? Failure::invalid_argument : Failure::bad_file,
           "two tensors are named ", Quoted{tensors[i].name});
    }
  }
}

std::span<const StoredTensor> WeightSet::starting_with(std::string_view prefix) const {
  const auto first =
      std::partition_point(tensors().begin(), tensors().end(),
                           [&](const StoredTensor& tensor) { return tensor.name < prefix; });
  const auto last = std::partition_point(first, tensors().end(), [&](const StoredTensor& tensor) {
    return tensor.name.starts_with(prefix);
  });
  return {first, last};
}

const StoredTensor* WeightSet::find(std::string_view name) const {
  const std::span<const StoredTensor> candidates = starting_with(name);
  return !candidates.empty() && candidates.front().name == name ? candidates.data() : nullptr;
}

const StoredTensor& WeightSet::at(std::string_view name) const {
  const StoredTensor* tensor = find(name);
  if (tensor == nullptr) {
    fail(Failure::invalid_argument, "tensor ", Quoted{name}, " is missing");
  }
  return *tensor;
}

void WeightSet::require_whole() const {
  if (!contents_.why_partial.empty()) {
    fail(Failure::bad_file, "one shard may hold only part of a model: ", contents_.why_partial);
  }
}

}  // namespace lanemath
