#include "kernels/gemm/tensor.h"

#include "kernels/loops/stepping.h"
#include "kernels/simd/segments.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

template <class T>
[[gnu::noinline]] void copy_rows(size_t rows, size_t columns, Matrix<const T> from, T* to,
                                 size_t stride, size_t step) {
  const size_t whole = columns / kLanes<T>;
  const size_t rest = columns % kLanes<T>;
  const int64_t apart = from.column_stride;
  with_loader<T>(apart, [=](auto load_whole) {
    for (size_t i = 0; i < rows; ++i) {
      const T* row = stepped(from.data, i, from.row_stride);
      for (size_t s = 0; s < whole; ++s) {
        store(load_whole(stepped(row, s * kLanes<T>, apart)), to + s * stride + i * step);
      }
      if (rest != 0) {
        const T* last = stepped(row, whole * kLanes<T>, apart);
        store(apart == 1 ? load_first(last, rest) : load_singly(last, apart, rest),
              to + whole * stride + i * step);
      }
    }
  });
}

// Fills a strip from contiguous columns of at least a segment each.
template <class T, class ColumnOf>
LANEMATH_INLINE void transpose_strip(size_t rows, ColumnOf column_of, T* strip, size_t step) {
  constexpr size_t kSide = kSegmentLanes<T>;
  for (size_t next = 0; next < rows; next += kSide) {
    const size_t row = min(next, rows - kSide);  // the last square overlaps the one before it
    Vec<T> square[kSide];
    LANEMATH_UNROLL
    for (size_t i = 0; i < kSide; ++i) {
      square[i] = load_segments<T>([=](size_t s) { return column_of(s * kSide + i) + row; });
    }
    transpose_segments(square);
    LANEMATH_UNROLL
    for (size_t i = 0; i < kSide; ++i) {
      store(square[i], strip + (row + i) * step);
    }
  }
}

template <class T>
void pack(size_t rows, size_t columns, const Matrix<const T>& from, T* to, size_t stride,
          size_t step) {
  if (from.column_stride == 1 ||
      __builtin_llabs(from.column_stride) < __builtin_llabs(from.row_stride)) {
    copy_rows(rows, columns, from, to, stride, step);
    return;
  }
  const int64_t apart = from.column_stride;
  for (size_t column = 0; column < columns; column += kLanes<T>, to += stride) {
    const auto count = min<size_t>(kLanes<T>, columns - column);
    const T* first = stepped(from.data, column, apart);
    if (from.row_stride != 1 || rows < kSegmentLanes<T>) {
      copy_rows<T>(rows, count, {first, from.row_stride, apart}, to, stride, step);
    } else {
      // The last column fills the spare lanes.
      const auto column_of = [=](size_t j) { return stepped(first, min(j, count - 1), apart); };
      transpose_strip(rows, column_of, to, step);
    }
  }
}

template <class T>
void scale(size_t n, T factor, const T* x, int64_t x_step, T* y, int64_t y_step) {
  size_t i = 0;
  if (y_step == 1) {
    with_loader<T>(x_step, [&](auto load_whole) {
      for (; i + kLanes<T> <= n; i += kLanes<T>) {
        store(load_whole(stepped(x, i, x_step)) * broadcast(factor), y + i);
      }
    });
    if (x_step == 1 && i < n) {
      store_first(load_first(x + i, n - i) * broadcast(factor), y + i, n - i);
      return;
    }
  }
  using Wide = decltype(factor * 1U);  // narrow integers would be multiplied as signed ints
  for (; i < n; ++i) {
    *stepped(y, i, y_step) = static_cast<T>(static_cast<Wide>(factor) * *stepped(x, i, x_step));
  }
}

template <class T>
constexpr TensorKernelsOf<T> kKernels{.pack = pack<T>, .scale = scale<T>};

}  // namespace

template <>
TensorKernels table<TensorKernels, kLevel>(Extensions /*unused*/) {
  return {kKernels<uint8_t>,  kKernels<uint16_t>, kKernels<uint32_t>,
          kKernels<uint64_t>, kKernels<float>,    kKernels<double>};
}

}  // namespace lanemath
