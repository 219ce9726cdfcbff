#include "kernels/transpose.h"

#include "kernels/simd/memory.h"
#include "kernels/simd/quads.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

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
  for (size_t i = 0; i < rows; ++i) {
    for (size_t offset = 0; offset < length; offset += width) {
      const size_t start = offset + width <= length ? offset : length - width;
      const float* source = from.data + i * from.outer + start;
      float* target = to.data + i * to.inner + start;
#pragma GCC unroll 4
      for (size_t j = 0; j < columns; ++j) {
        __builtin_memcpy(target + j * to.outer, source + j * from.inner, width * sizeof(float));
      }
    }
  }
}

// For rows and columns that are multiples of 4.
void transpose_by_quads(size_t rows, size_t columns, Rows<const float> from, Rows<float> to) {
  for (size_t i = 0; i < rows; i += 4) {
    for (size_t j = 0; j < columns; j += 4) {
      Quad block[4];
      LANEMATH_UNROLL
      for (size_t k = 0; k < 4; ++k) {
        block[k] = load<float, 4>(from.data + (i + k) * from.stride + j);
      }
      transpose_quads(block);
      LANEMATH_UNROLL
      for (size_t k = 0; k < 4; ++k) {
        store(block[k], to.data + (j + k) * to.stride + i);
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
