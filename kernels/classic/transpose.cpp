#include "kernels/classic/transpose.h"

#include "kernels/simd/memory.h"
#include "kernels/simd/segments.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// Moves `width` floats of each run in `height` rows. Taking several rows at once puts successive
// stores in the same cache line, where they are twice as quick.
template <size_t width, size_t height>
LANEMATH_INLINE void move_band(size_t columns, Grid<const float> from, Grid<float> to) {
  for (size_t j = 0; j < columns; ++j, from.data += from.inner, to.data += to.outer) {
    LANEMATH_UNROLL
    for (size_t i = 0; i < height; ++i) {
      __builtin_memcpy(to.data + i * to.inner, from.data + i * from.outer, width * sizeof(float));
    }
  }
}

// Copies with the widest moves that fit in a run. The last one overlaps those before it, which is
// cheaper than a masked tail.
template <size_t width = kLanes<float>>
void move_runs(size_t rows, size_t columns, size_t length, Grid<const float> from, Grid<float> to) {
  if constexpr (width > 1) {
    if (length < width) {
      move_runs<width / 2>(rows, columns, length, from, to);
      return;
    }
  }
  for (size_t offset = 0; offset < length; offset += width) {
    const size_t start = offset + width <= length ? offset : length - width;
    for (size_t top = 0; top < rows;) {
      const Grid<const float> source{from.data + top * from.outer + start, from.outer, from.inner};
      const Grid<float> target{to.data + top * to.inner + start, to.outer, to.inner};
      if (rows - top >= 4) {
        move_band<width, 4>(columns, source, target);
        top += 4;
      } else {
        move_band<width, 1>(columns, source, target);
        top += 1;
      }
    }
  }
}

LANEMATH_INLINE void transpose_square(const float* from, size_t from_stride, float* to,
                                      size_t to_stride) {
  Quad square[4];
  LANEMATH_UNROLL
  for (size_t k = 0; k < 4; ++k) {
    square[k] = load<float, 4>(from + k * from_stride);
  }
  transpose_quads(square);
  LANEMATH_UNROLL
  for (size_t k = 0; k < 4; ++k) {
    store(square[k], to + k * to_stride);
  }
}

// For rows and columns that are multiples of 4.
void transpose_by_quads(size_t rows, size_t columns, Rows<const float> from, Rows<float> to) {
  constexpr size_t kBand = 8;
  for (size_t top = 0; top < rows; top += kBand) {
    for (size_t j = 0; j < columns; j += 4) {
      for (size_t i = top; i < rows && i < top + kBand; i += 4) {
        transpose_square(from.data + i * from.stride + j, from.stride, to.data + j * to.stride + i,
                         to.stride);
      }
    }
  }
}

void transpose(size_t rows, size_t columns, size_t length, Grid<const float> from, Grid<float> to) {
  if (length != 1 || from.inner != 1 || to.inner != 1) {
    move_runs(rows, columns, length, from, to);
    return;
  }
  const size_t top = rows / 4 * 4;
  const size_t left = columns / 4 * 4;
  transpose_by_quads(top, left, {from.data, from.outer}, {to.data, to.outer});
  if (left < columns) {
    move_runs(top, columns - left, 1, {from.data + left, from.outer, 1},
              {to.data + left * to.outer, to.outer, 1});
  }
  if (top < rows) {
    move_runs(rows - top, columns, 1, {from.data + top * from.outer, from.outer, 1},
              {to.data + top, to.outer, 1});
  }
}

}  // namespace

template <>
TransposeKernels table<TransposeKernels, kLevel>(Extensions /*unused*/) {
  return {.transpose = transpose};
}

}  // namespace lanemath
