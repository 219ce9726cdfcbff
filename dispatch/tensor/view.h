// A strided view of someone else's elements.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "dispatch/tensor/element_type.h"

namespace lanemath {

inline constexpr std::size_t kMaxRank = 64;

struct ByteSpan {
  std::uintptr_t begin;
  std::uintptr_t end;
};

// No size or offset of a view overflows, so code that has one need not check again.
class View {
 public:
  // Null `strides` mean dense and row-major. Refuses too high a rank, a negative extent, and a size
  // or a reach that overflows; `name` is for the message. It does not look at `data`.
  View(void* data, ElementType type, std::span<const int64_t> shape, const int64_t* strides,
       const char* name);

  // The element whose indices are all 0.
  template <class T = void>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_);
  }

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const int64_t> shape() const { return {shape_.data(), rank_}; }
  [[nodiscard]] std::size_t extent(std::size_t axis) const {
    return static_cast<std::size_t>(shape_[axis]);
  }

  // In elements. It is 0 where it cannot matter: along an extent of 1, and in an empty view.
  [[nodiscard]] int64_t stride(std::size_t axis) const { return strides_[axis]; }

  // From the lowest element to the end of the highest.
  [[nodiscard]] ByteSpan bytes() const { return bytes_; }

  // The first rank() entries are the axes, from the longest stride to the shortest.
  [[nodiscard]] std::array<uint8_t, kMaxRank> axes_by_stride() const;

  // False if each stride steps over all that the shorter ones reach, which proves the elements
  // distinct. Every slice and transpose of a dense array passes.
  [[nodiscard]] bool may_overlap_itself() const;

 private:
  void* data_;
  ElementType type_;
  std::size_t rank_;
  std::size_t size_;
  ByteSpan bytes_;
  // Only `rank_` entries are set: clearing the rest would cost as much as a small call's work.
  std::array<int64_t, kMaxRank> shape_;
  std::array<int64_t, kMaxRank> strides_;
};

// Whether their bytes() meet. Interleaved views do, although they share no element.
bool may_overlap(const View& a, const View& b);

// Whether every index names the same element in both.
bool same_view(const View& a, const View& b);

}  // namespace lanemath
