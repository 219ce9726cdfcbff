#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "dispatch/runtime/error.h"
#include "dispatch/tensor/view.h"

namespace lanemath {

// A dot sums over the last axis of a, and over this one of b.
inline std::size_t summed_axis_of_b(std::size_t rank) { return std::max<std::size_t>(rank, 2) - 2; }

// The extents of those two axes, which have to be equal. With a rank of 0 both are 1.
inline std::pair<int64_t, int64_t> dot_depths(std::span<const int64_t> a,
                                              std::span<const int64_t> b) {
  if (a.empty() || b.empty()) {
    return {1, 1};
  }
  return {a.back(), b[summed_axis_of_b(b.size())]};
}

// Writes the result's extents, at most as many as a and b have together, and returns their count.
std::size_t dot_shape(std::span<const int64_t> a, std::span<const int64_t> b, int64_t* extents);

// Calls body(T{}), with the type T that a dot computes in. Signed integers wrap to the same bits as
// unsigned ones. The 16-bit floats are refused as unsupported.
template <class Body>
[[gnu::always_inline]] inline void with_arithmetic_of(ElementType type, const Body& body) {
  switch (type) {
    case ElementType::int8:
    case ElementType::uint8:
      return body(uint8_t{});
    case ElementType::int16:
    case ElementType::uint16:
      return body(uint16_t{});
    case ElementType::int32:
    case ElementType::uint32:
      return body(uint32_t{});
    case ElementType::int64:
    case ElementType::uint64:
      return body(uint64_t{});
    case ElementType::float32:
      return body(float{});
    case ElementType::float64:
      return body(double{});
    case ElementType::float16:
    case ElementType::bfloat16:
      break;
  }
  fail(Failure::unsupported, "the tensors are ", name_of(type),
       "; expected integers, FLOAT32 or FLOAT64");
}

// NumPy's dot. The three views have one type, and shapes that fit. `out` lies apart from a and b,
// unless one of them has rank 0 and the other is the same view as `out`.
void dot(const View& a, const View& b, const View& out);

}  // namespace lanemath
