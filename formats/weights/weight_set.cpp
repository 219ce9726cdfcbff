#include "formats/weights/weight_set.h"

#include <algorithm>
#include <set>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

// Enough for a float32 model whose one layer is tied 256 times.
constexpr uint64_t kMaxElementsPerByte = 64;

uint64_t limit_for(std::span<const StoredTensor> tensors) {
  std::set<const ByteSource*> sources;
  uint64_t limit = kMaxExpandedElements;
  for (const StoredTensor& tensor : tensors) {
    if (tensor.data != nullptr) {
      return UINT64_MAX;
    }
    if (tensor.source != nullptr && sources.insert(tensor.source.get()).second) {
      limit += kMaxElementsPerByte * tensor.source->stored_size();
    }
  }
  return limit;
}

}  // namespace

WeightSet::WeightSet(Contents contents)
    : contents_(std::move(contents)),
      metadata_json_(to_json(contents_.metadata)),
      element_limit_(limit_for(contents_.tensors)) {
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
  if (const auto why = metadata().find(kPartialKey); why != metadata().end()) {
    fail(Failure::bad_file, "one shard may hold only part of a model: ", why->second);
  }
}

}  // namespace lanemath
