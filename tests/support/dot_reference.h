// NumPy's dot, written plainly, and a comparison of lanemath_dot with it.
#pragma once

#include <lanemath/tensor.h>

#include <string>
#include <type_traits>
#include <vector>

#include "tests/support/strided_tensor.h"

namespace lanemath::test {

inline Shape dot_shape(Shape a, Shape b) {
  if (!a.empty() && !b.empty()) {
    a.pop_back();
    b.erase(b.end() - (b.size() == 1 ? 1 : 2));
  }
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// Floats are summed in double, and integers modulo 2^64.
template <class T>
std::vector<T> reference_dot(const Shape& a_shape, const std::vector<T>& a, const Shape& b_shape,
                             const std::vector<T>& b) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;
  const bool sums = !a_shape.empty() && !b_shape.empty();
  const std::size_t depth = sums ? a_shape.back() : 1;
  const std::size_t width = sums && b_shape.size() > 1 ? b_shape.back() : 1;
  std::vector<T> out(size_of(dot_shape(a_shape, b_shape)));
  for (std::size_t index = 0; index < out.size() && depth > 0; ++index) {
    const std::size_t columns = b.size() / depth;
    const std::size_t column = index % columns;
    const T* from_a = &a[index / columns * depth];
    const T* from_b = &b[column / width * depth * width + column % width];
    Wide sum = 0;
    for (std::size_t k = 0; k < depth; ++k) {
      sum += static_cast<Wide>(from_a[k]) * static_cast<Wide>(from_b[k * width]);
    }
    out[index] = static_cast<T>(sum);
  }
  return out;
}

struct Layout {
  Shape shape;
  Shape strides;
};

inline Layout dense(const Shape& shape) { return {shape, dense_strides(shape)}; }

// Integers fill their type's range. Floats are small whole numbers, so that every sum is exact.
template <class T>
std::vector<T> exact_values(std::size_t n, Random& random) {
  std::vector<T> values(n);
  auto bits = static_cast<uint64_t>(random.integer(0, 1 << 30));
  for (T& value : values) {
    bits = bits * 6364136223846793005U + 1442695040888963407U;
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(bits ^ bits >> 32);
    } else {
      value = static_cast<T>(bits >> 60) - 8;
    }
  }
  return values;
}

template <class T>
std::string dot_fault_as(lanemath_dtype dtype, const Layout& a, const Layout& b, const Layout& out,
                         Random& random) {
  const auto make = [&](const Layout& layout) {
    return StridedTensor<T>(layout.shape, layout.strides,
                            exact_values<T>(size_of(layout.shape), random),
                            random.flag() ? kAtEnd : kAtStart);
  };
  const StridedTensor<T> tensors[] = {make(a), make(b), make(out)};
  const lanemath_tensor views[] = {tensors[0].view(dtype), tensors[1].view(dtype),
                                   tensors[2].view(dtype)};
  const auto want = reference_dot(a.shape, tensors[0].values(), b.shape, tensors[1].values());
  if (lanemath_dot(&views[0], &views[1], &views[2]) != LANEMATH_OK) {
    return lanemath_last_error();
  }
  if (tensors[2].values() != want) {
    return "wrong values";
  }
  return tensors[2].gaps_are_untouched() ? "" : "wrote between the elements";
}

// Runs lanemath_dot on random values in guarded memory, and fails the test unless it is exact.
inline void check_dot(lanemath_dtype dtype, const Layout& a, const Layout& b, const Layout& out,
                      Random& random) {
  // A signed type wraps to the same bits as its unsigned twin.
  constexpr decltype(&dot_fault_as<float>) kOfType[] = {
      dot_fault_as<uint8_t>,  dot_fault_as<uint8_t>,  dot_fault_as<uint16_t>,
      dot_fault_as<uint16_t>, dot_fault_as<uint32_t>, dot_fault_as<uint32_t>,
      dot_fault_as<uint64_t>, dot_fault_as<uint64_t>, dot_fault_as<float>,
      dot_fault_as<double>};
  const std::string fault = kOfType[dtype](dtype, a, b, out, random);
  if (!fault.empty()) {
    CAPTURE(dtype, a.shape, a.strides, b.shape, b.strides, out.strides);
    FAIL(fault);
  }
}

}  // namespace lanemath::test
