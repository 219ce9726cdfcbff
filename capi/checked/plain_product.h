// A short way into lanemath_dot. Building three views takes several times as long as multiplying
// small matrices, so vectors and matrices that are plainly valid skip it. Nothing is refused here:
// whatever is in doubt is left to the full checks.
#pragma once

#include <lanemath/tensor.h>

#include <cstddef>
#include <cstdint>

#include "dispatch/gemm/multiply.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/tensor/dot.h"

namespace lanemath {

struct PlainMatrix {
  void* data;
  uint64_t rows = 1;
  uint64_t columns = 1;
  uint64_t row_stride = 1;
  uint64_t column_stride = 1;

  // The tensor has an axis for each of the two sides that is flagged.
  PlainMatrix(const lanemath_tensor& tensor, bool has_rows, bool has_columns) : data(tensor.data) {
    const std::size_t last = has_rows ? 1 : 0;
    if (has_columns) {
      columns = tensor.shape[last];
      column_stride = tensor.strides != nullptr && columns != 1 ? tensor.strides[last] : 1;
    }
    if (has_rows && tensor.shape[0] != 1) {
      rows = tensor.shape[0];
      row_stride = tensor.strides != nullptr ? tensor.strides[0] : columns;
    }
  }

  // Not empty, not reversed, and far from any overflow.
  [[nodiscard]] bool is_plain(std::size_t element) const {
    constexpr uint64_t kLimit = 1 << 24;
    return ((rows - 1) | (columns - 1) | row_stride | column_stride) < kLimit && data != nullptr &&
           (reinterpret_cast<std::uintptr_t>(data) & (element - 1)) == 0;
  }

  [[nodiscard]] std::size_t reach() const {
    return (rows - 1) * row_stride + (columns - 1) * column_stride + 1;
  }

  template <class T>
  [[nodiscard]] Matrix<T> as() const {
    return {static_cast<T*>(data), static_cast<int64_t>(row_stride),
            static_cast<int64_t>(column_stride)};
  }
};

template <class T>
bool try_plain_product_of(const lanemath_tensor& a_tensor, const lanemath_tensor& b_tensor,
                          const lanemath_tensor& out_tensor, bool has_rows, bool has_columns) {
  const PlainMatrix a(a_tensor, has_rows, true);
  const PlainMatrix b(b_tensor, true, has_columns);
  const PlainMatrix c(out_tensor, has_rows, has_columns);
  const auto overlaps_c = [&](const PlainMatrix& input) {
    return overlap(input.data, input.reach() * sizeof(T), c.data, c.reach() * sizeof(T));
  };
  const bool is_valid = a.is_plain(sizeof(T)) && b.is_plain(sizeof(T)) && c.is_plain(sizeof(T)) &&
                        a.columns == b.rows && c.rows == a.rows && c.columns == b.columns &&
                        c.column_stride == 1 && (c.row_stride >= c.columns || c.rows == 1) &&
                        !overlaps_c(a) && !overlaps_c(b);
  if (is_valid) {
    multiply<T>({c.rows, c.columns, a.columns, a.as<const T>(), b.as<const T>(), c.as<T>()});
  }
  return is_valid;
}

// Whether it did the dot.
inline bool try_plain_product(const lanemath_tensor* a, const lanemath_tensor* b,
                              const lanemath_tensor* out) {
  const auto is_vector_or_matrix = [](const lanemath_tensor* tensor) {
    return tensor != nullptr && (tensor->rank == 1 || tensor->rank == 2) &&
           tensor->shape != nullptr;
  };
  if (!is_vector_or_matrix(a) || !is_vector_or_matrix(b) || out == nullptr ||
      out->rank != a->rank + b->rank - 2 || (out->shape == nullptr && out->rank > 0) ||
      b->dtype != a->dtype || out->dtype != a->dtype || a->dtype < LANEMATH_INT8 ||
      a->dtype > LANEMATH_FLOAT64) {
    return false;
  }
  bool is_done = false;
  with_arithmetic_of(static_cast<ElementType>(a->dtype), [&]<class T>(T /*zero*/) {
    is_done = a->rank + b->rank == 4
                  ? try_plain_product_of<T>(*a, *b, *out, true, true)
                  : try_plain_product_of<T>(*a, *b, *out, a->rank == 2, b->rank == 2);
  });
  return is_done;
}

}  // namespace lanemath
