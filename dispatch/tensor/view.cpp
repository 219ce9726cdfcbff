#include "dispatch/tensor/view.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "dispatch/runtime/error.h"
#include "dispatch/runtime/sizes.h"

namespace lanemath {
namespace {

std::size_t checked_size(std::span<const int64_t> shape, ElementType type, const char* name) {
  bool overflows = false;
  bool empty = false;
  std::size_t count = 1;
  for (const int64_t extent : shape) {
    require(extent >= 0, name, " has the shape ", ShapeText{shape},
            "; expected no negative extent");
    overflows |= __builtin_mul_overflow(count, extent, &count);
    empty |= extent == 0;
  }
  require(empty || (!overflows && count <= kMaxBytes / size_of(type)), name, " has the shape ",
          ShapeText{shape}, ", whose size overflows");
  return count;
}

ByteSpan span_of(const View& view, std::span<const int64_t> strides, const char* name) {
  const auto origin = reinterpret_cast<std::uintptr_t>(view.data());
  const std::size_t element = size_of(view.type());
  ByteSpan span{origin, origin + element};
  bool overflows = false;
  for (std::size_t axis = 0; axis < view.rank(); ++axis) {
    int64_t reach = 0;
    overflows |=
        __builtin_mul_overflow(view.stride(axis), (view.extent(axis) - 1) * element, &reach);
    std::uintptr_t& limit = reach < 0 ? span.begin : span.end;
    overflows |= __builtin_add_overflow(limit, reach, &limit);
  }
  require(!overflows && span.end - span.begin <= kMaxBytes, name, " has the shape ",
          ShapeText{view.shape()}, " and the strides ", ShapeText{strides},
          ", whose offsets overflow");
  return span;
}

}  // namespace

View::View(void* data, ElementType type, std::span<const int64_t> shape, const int64_t* strides,
           const char* name)
    : data_(data), type_(type), rank_(shape.size()), size_(checked_size(shape, type, name)) {
  require(rank_ <= kMaxRank, name, " has rank ", rank_, "; expected at most ", kMaxRank);
  std::size_t dense_stride = 1;
  for (std::size_t axis = rank_; axis-- > 0;) {
    const int64_t given = strides == nullptr ? static_cast<int64_t>(dense_stride) : strides[axis];
    shape_[axis] = shape[axis];
    strides_[axis] = size_ == 0 || shape[axis] == 1 ? 0 : given;
    dense_stride *= extent(axis);
  }
  bytes_ = size_ == 0 ? ByteSpan{} : span_of(*this, {strides_.data(), rank_}, name);
}

std::array<uint8_t, kMaxRank> View::axes_by_stride() const {
  std::array<uint8_t, kMaxRank> axes{};
  const std::span used(axes.data(), rank_);
  std::iota(used.begin(), used.end(), uint8_t{0});
  std::sort(used.begin(), used.end(),
            [this](uint8_t a, uint8_t b) { return std::abs(stride(a)) > std::abs(stride(b)); });
  return axes;
}

bool View::may_overlap_itself() const {
  if (size_ == 0) {
    return false;
  }
  const auto axes = axes_by_stride();
  int64_t reach = 0;
  for (std::size_t i = rank_; i-- > 0;) {
    const int64_t step = std::abs(stride(axes[i]));
    const int64_t steps = shape_[axes[i]] - 1;
    if (steps > 0 && step <= reach) {
      return true;
    }
    reach += step * steps;
  }
  return false;
}

bool may_overlap(const View& a, const View& b) {
  return a.bytes().begin < b.bytes().end && b.bytes().begin < a.bytes().end;
}

bool same_view(const View& a, const View& b) {
  bool same = a.data() == b.data() && a.type() == b.type() && a.rank() == b.rank();
  for (std::size_t axis = 0; same && axis < a.rank(); ++axis) {
    same = a.extent(axis) == b.extent(axis) && a.stride(axis) == b.stride(axis);
  }
  return same;
}

}  // namespace lanemath
