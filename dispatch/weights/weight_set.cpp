#include "dispatch/weights/weight_set.h"

#include <algorithm>
#include <utility>

#include "dispatch/runtime/error.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/sizes.h"
#include "dispatch/weights/json.h"
#include "dispatch/weights/quoted.h"
#include "dispatch/weights/stored_types.h"

namespace lanemath {
namespace {

std::string to_json(const Metadata& metadata) {
  std::string json = "{";
  for (const auto& [key, value] : metadata) {
    json += json.size() == 1 ? "" : ",";
    json += to_json_string(key) + ":" + to_json_string(value);
  }
  return json + "}";
}

const StoredType& floating_type_of(const StoredTensor& tensor) {
  const StoredType* type = find_stored_type(tensor.dtype);
  if (type == nullptr || type->to_floats == nullptr) {
    fail(Failure::unsupported, "tensor ", Quoted{tensor.name}, " has type ", Quoted{tensor.dtype},
         "; expected F32, F16, BF16 or F64");
  }
  return *type;
}

// Converts one row of the last axis at a time.
void convert_strided(const StoredTensor& tensor, const StoredType& type, float* values) {
  const auto size = static_cast<std::ptrdiff_t>(type.size);
  const auto width = static_cast<std::size_t>(tensor.shape.back());
  for (std::size_t row = 0; row < tensor.count / width; ++row) {
    int64_t start = 0;
    auto index = static_cast<int64_t>(row);
    for (std::size_t axis = tensor.shape.size() - 1; axis-- > 0;) {
      start += index % tensor.shape[axis] * tensor.strides[axis];
      index /= tensor.shape[axis];
    }
    type.to_floats(tensor.data + start * size, tensor.strides.back() * size, width,
                   values + row * width);
  }
}

}  // namespace

std::optional<std::size_t> element_count(std::span<const int64_t> shape) {
  if (std::any_of(shape.begin(), shape.end(), [](int64_t extent) { return extent < 0; })) {
    return std::nullopt;
  }
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) {
    return 0;
  }
  std::size_t count = 1;
  for (const int64_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count) || count > kMaxBytes / sizeof(double)) {
      return std::nullopt;
    }
  }
  return count;
}

WeightSet::WeightSet(std::vector<StoredTensor> tensors, Metadata metadata,
                     std::unique_ptr<ByteSource> source)
    : tensors_(std::move(tensors)),
      metadata_(std::move(metadata)),
      metadata_json_(to_json(metadata_)),
      source_(std::move(source)) {
  std::sort(tensors_.begin(), tensors_.end(),
            [](const StoredTensor& a, const StoredTensor& b) { return a.name < b.name; });
  for (std::size_t i = 1; i < tensors_.size(); ++i) {
    require(tensors_[i - 1].name != tensors_[i].name, "two tensors are named ",
            Quoted{tensors_[i].name});
  }
}

std::span<const StoredTensor> WeightSet::starting_with(std::string_view prefix) const {
  const auto first =
      std::partition_point(tensors_.begin(), tensors_.end(),
                           [&](const StoredTensor& tensor) { return tensor.name < prefix; });
  const auto last = std::partition_point(first, tensors_.end(), [&](const StoredTensor& tensor) {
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

void WeightSet::read(const StoredTensor& tensor, float* values) const {
  const StoredType& type = floating_type_of(tensor);
  const auto step = static_cast<std::ptrdiff_t>(type.size);
  if (tensor.count == 0) {
    return;
  }
  if (source_ != nullptr) {
    const Buffer<std::byte> bytes(tensor.count * type.size);
    source_->read(tensor.offset, {bytes.data(), tensor.count * type.size});
    type.to_floats(bytes.data(), step, tensor.count, values);
  } else if (tensor.strides.empty()) {
    type.to_floats(tensor.data, step, tensor.count, values);
  } else {
    convert_strided(tensor, type, values);
  }
}

std::vector<float> WeightSet::read(const StoredTensor& tensor) const {
  // The type comes first: the count of an unknown one was never checked against its bytes.
  floating_type_of(tensor);
  std::vector<float> values(tensor.count);
  read(tensor, values.data());
  return values;
}

}  // namespace lanemath
