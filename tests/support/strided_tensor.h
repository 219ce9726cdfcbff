// A tensor in guarded memory, laid out densely or with random strides.
#pragma once

#include <lanemath/tensor.h>

#include <numeric>
#include <vector>

#include "tests/support/guarded_array.h"
#include "tests/support/values.h"

namespace lanemath::test {

using Shape = std::vector<int64_t>;

inline std::size_t size_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

inline Shape dense_strides(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), int64_t{1},
                      std::multiplies{});
  return strides;
}

// Some axes are swapped, reversed or padded. No two elements coincide.
inline Shape random_strides(const Shape& shape, Random& random) {
  const auto rarely = [&] { return random.integer(0, 3) == 0; };
  std::vector<int> order(shape.size());
  for (int i = 0; i < static_cast<int>(order.size()); ++i) {
    order[i] = static_cast<int>(order.size()) - 1 - i;
    std::swap(order[i], order[rarely() ? random.integer(0, i) : i]);
  }
  Shape strides(shape.size());
  int64_t stride = 1;
  for (const int axis : order) {
    stride += rarely() ? random.integer(1, 2) : 0;
    strides[axis] = rarely() ? -stride : stride;
    stride *= shape[axis];
  }
  return strides;
}

// Its lowest and highest elements are the ends of a GuardedArray, whose gaps hold kGap.
template <class T>
class StridedTensor {
 public:
  static constexpr T kGap = 77;

  // `values` are in row-major order.
  StridedTensor(Shape shape, Shape strides, const std::vector<T>& values,
                Placement placement = kAtEnd)
      : shape_(std::move(shape)),
        strides_(std::move(strides)),
        offsets_(offsets_of(shape_, strides_)),
        storage_(storage_of(values), placement) {}

  [[nodiscard]] lanemath_tensor view(lanemath_dtype dtype) const {
    return {storage_.data() + (offsets_.empty() ? 0 : offsets_[0]), dtype,
            static_cast<int32_t>(shape_.size()), shape_.data(), strides_.data()};
  }

  [[nodiscard]] std::vector<T> values() const {
    std::vector<T> result;
    for (const int64_t offset : offsets_) {
      result.push_back(storage_[offset]);
    }
    return result;
  }

  [[nodiscard]] bool gaps_are_untouched() const {
    return same_bits(storage_.values(), storage_of(values()));
  }

 private:
  // Of each element, from the lowest.
  static Shape offsets_of(const Shape& shape, const Shape& strides) {
    Shape offsets{0};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const int64_t lowest = std::min<int64_t>(0, (shape[axis] - 1) * strides[axis]);
      Shape finer;
      for (const int64_t offset : offsets) {
        for (int64_t i = 0; i < shape[axis]; ++i) {
          finer.push_back(offset + i * strides[axis] - lowest);
        }
      }
      offsets = std::move(finer);
    }
    return offsets;
  }

  [[nodiscard]] std::vector<T> storage_of(const std::vector<T>& values) const {
    std::vector<T> storage(offsets_.empty() ? 0 : *std::ranges::max_element(offsets_) + 1, kGap);
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      storage[offsets_[i]] = values[i];
    }
    return storage;
  }

  Shape shape_;
  Shape strides_;
  Shape offsets_;
  GuardedArray<T> storage_;
};

}  // namespace lanemath::test
