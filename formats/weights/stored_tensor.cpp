#include "formats/weights/stored_tensor.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "dispatch/runtime/error.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/sizes.h"
#include "formats/weights/quoted.h"
#include "formats/weights/stored_types.h"

namespace lanemath {
namespace {

// A source is read through a window that stays in the cache, and spares a copy of the tensor.
constexpr std::ptrdiff_t kWindowBytes = std::ptrdiff_t{64} << 10;

struct Axis {
  std::ptrdiff_t extent;
  std::ptrdiff_t step;        // in stored bytes
  std::ptrdiff_t value_step;  // in floats of the result
};

const StoredType& floating_type_of(const StoredTensor& tensor) {
  const StoredType* type = find_stored_type(tensor.dtype);
  if (type == nullptr || type->to_floats == nullptr) {
    fail(Failure::unsupported, "tensor ", Quoted{tensor.name}, " has type ", Quoted{tensor.dtype},
         "; expected F32, F16, BF16, F64 or an 8-bit float");
  }
  return *type;
}

// At least one axis, in the order of storage, so that a transposed matrix is read only once too.
std::vector<Axis> axes_of(const StoredTensor& tensor, const StoredType& type) {
  const auto size = static_cast<std::ptrdiff_t>(type.size);
  if (tensor.strides.empty() || tensor.count == 1) {
    return {{static_cast<std::ptrdiff_t>(tensor.count), size, 1}};
  }
  std::vector<Axis> axes;
  std::ptrdiff_t value_step = 1;
  for (std::size_t i = tensor.shape.size(); i-- > 0;) {
    const auto extent = static_cast<std::ptrdiff_t>(tensor.shape[i]);
    if (extent > 1) {
      axes.push_back({extent, static_cast<std::ptrdiff_t>(tensor.strides[i]) * size, value_step});
    }
    value_step *= extent;
  }
  std::sort(axes.begin(), axes.end(),
            [](const Axis& a, const Axis& b) { return std::abs(a.step) > std::abs(b.step); });
  return axes;
}

void convert(const StoredType& type, const std::byte* elements, Axis outer,
             std::span<const Axis> inner, float* values) {
  if (inner.empty()) {
    type.to_floats(elements, outer.step, outer.extent, values, outer.value_step);
    return;
  }
  for (std::ptrdiff_t i = 0; i < outer.extent; ++i) {
    convert(type, elements + i * outer.step, inner.front(), inner.subspan(1),
            values + i * outer.value_step);
  }
}

// Takes as many slices of the first axis at a time as the window holds, or splits a longer slice.
void convert_in_windows(const StoredType& type, const ByteSource& source, std::size_t offset,
                        std::span<const Axis> axes, std::byte* window, float* values) {
  const Axis outer = axes.front();
  const std::span<const Axis> inner = axes.subspan(1);
  auto slice_bytes = static_cast<std::ptrdiff_t>(type.size);
  for (const Axis& axis : inner) {
    slice_bytes += (axis.extent - 1) * axis.step;
  }
  const std::ptrdiff_t spare = std::max<std::ptrdiff_t>(kWindowBytes - slice_bytes, 0);
  const std::ptrdiff_t slices = 1 + spare / std::max<std::ptrdiff_t>(outer.step, 1);
  for (std::ptrdiff_t first = 0; first < outer.extent; first += slices) {
    const std::size_t start = offset + static_cast<std::size_t>(first * outer.step);
    float* part = values + first * outer.value_step;
    if (slice_bytes > kWindowBytes) {
      convert_in_windows(type, source, start, inner, window, part);
    } else {
      const Axis block{std::min(slices, outer.extent - first), outer.step, outer.value_step};
      source.read(start, {window, window + (block.extent - 1) * block.step + slice_bytes});
      convert(type, window, block, inner, part);
    }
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

void StoredTensor::set_shape(std::vector<int64_t> extents) {
  shape = std::move(extents);
  if (shape.size() > kMaxStoredRank) {
    refuse("has ", shape.size(), " axes; the limit is ", kMaxStoredRank);
  }
  const std::optional<std::size_t> product = element_count(shape);
  if (!product) {
    refuse("has shape ", ShapeText{shape}, ", whose size is negative or overflows");
  }
  count = *product;
}

void StoredTensor::require_floats() const { floating_type_of(*this); }

void StoredTensor::read(float* values) const {
  const StoredType& type = floating_type_of(*this);
  if (count == 0) {
    return;
  }
  const std::vector<Axis> axes = axes_of(*this, type);
  if (source == nullptr) {
    convert(type, data, axes.front(), std::span(axes).subspan(1), values);
  } else {
    const Buffer<std::byte> window(kWindowBytes);
    convert_in_windows(type, *source, offset, axes, window.data(), values);
  }
}

std::vector<float> StoredTensor::read() const {
  // The type comes first: the count of an unknown one was never checked against its bytes.
  require_floats();
  std::vector<float> values(count);
  read(values.data());
  return values;
}

}  // namespace lanemath
