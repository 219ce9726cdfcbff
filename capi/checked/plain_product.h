// A short way into lanemath_dot. Building three views takes several times as long as multiplying
// small matrices, so vectors and matrices that are plainly valid skip it. Nothing is refused here:
// whatever is in doubt is left to the full checks.
#pragma once

#include <lanemath/tensor.h>

#include <cstddef>
#include <cstdint>
#include <utility>

#include "dispatch/tensor/dot/dot.h"
#include "dispatch/tensor/dot/multiply.h"

namespace lanemath {

template <class T>
struct PlainMatrix {
  uint64_t rows = 1;
  uint64_t columns = 1;
  Matrix<T> matrix{};
  uint64_t end = 0;

  // The tensor has an axis for each side that is flagged. True if it is aligned, not empty, not
  // reversed and far from any overflow.
  bool read(const lanemath_tensor& tensor, bool has_rows, bool has_columns) {
    const std::size_t last = has_rows ? 1 : 0;
    rows = has_rows ? tensor.shape[0] : 1;
    columns = has_columns ? tensor.shape[last] : 1;
    uint64_t row_stride = columns;
    uint64_t column_stride = 1;
    if (tensor.strides != nullptr) {
      row_stride = rows != 1 ? tensor.strides[0] : 1;
      column_stride = columns != 1 ? tensor.strides[last] : 1;
    }
    matrix = {static_cast<T*>(tensor.data), static_cast<int64_t>(rows != 1 ? row_stride : 1),
              static_cast<int64_t>(column_stride)};
    end = begin() + ((rows - 1) * row_stride + (columns - 1) * column_stride + 1) * sizeof(T);
    constexpr uint64_t kLimit = 1 << 24;
    return ((rows - 1) | (columns - 1) | row_stride | column_stride) < kLimit && begin() != 0 &&
           begin() % sizeof(T) == 0 && std::in_range<std::uintptr_t>(end);
  }

  [[nodiscard]] std::uintptr_t begin() const {
    return reinterpret_cast<std::uintptr_t>(matrix.data);
  }
};

template <class T, bool are_matrices>
[[gnu::flatten, gnu::noinline]] bool try_plain_product_of(const lanemath_tensor& a_tensor,
                                                          const lanemath_tensor& b_tensor,
                                                          const lanemath_tensor& out_tensor) {
  const bool has_rows = are_matrices || a_tensor.rank == 2;
  const bool has_columns = are_matrices || b_tensor.rank == 2;
  PlainMatrix<const T> a;
  PlainMatrix<const T> b;
  PlainMatrix<T> c;
  const auto is_apart = [&](const PlainMatrix<const T>& input) {
    return input.end <= c.begin() || c.end <= input.begin();
  };
  const bool is_valid = c.read(out_tensor, has_rows, has_columns) && c.matrix.column_stride == 1 &&
                        (as_rows(c.matrix).stride >= c.columns || c.rows == 1) &&
                        a.read(a_tensor, has_rows, true) && a.rows == c.rows && is_apart(a) &&
                        b.read(b_tensor, true, has_columns) && b.rows == a.columns &&
                        b.columns == c.columns && is_apart(b);
  if (is_valid) {
    multiply<T>({static_cast<std::size_t>(c.rows), static_cast<std::size_t>(c.columns),
                 static_cast<std::size_t>(a.columns), a.matrix, b.matrix, c.matrix});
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
    is_done = out->rank == 2 ? try_plain_product_of<T, true>(*a, *b, *out)
                             : try_plain_product_of<T, false>(*a, *b, *out);
  });
  return is_done;
}

}  // namespace lanemath
