#include "kernels/graph/move.h"

#include "kernels/simd/segments.h"
#include "kernels/simd/shuffle.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;
using std::ptrdiff_t;

// Four rows by as many columns as V has lanes.
template <class V>
LANEMATH_INLINE void transpose_piece(const float* x, ptrdiff_t x_stride, float* y,
                                     ptrdiff_t y_stride) {
  V lines[4];
  LANEMATH_UNROLL
  for (ptrdiff_t i = 0; i < 4; ++i) {
    if constexpr (sizeof(V) == sizeof(Quad)) {
      lines[i] = load<float, 4>(x + i * x_stride);
    } else {
      lines[i] = load_segments<float>(
          [=](size_t segment) { return x + (4 * static_cast<ptrdiff_t>(segment) + i) * x_stride; });
    }
  }
  if constexpr (sizeof(V) == sizeof(Quad)) {
    transpose_quads(lines);
  } else {
    transpose_segments(lines);
  }
  LANEMATH_UNROLL
  for (ptrdiff_t i = 0; i < 4; ++i) {
    store(lines[i], y + i * y_stride);
  }
}

// A last piece moves back to end where the block does.
template <class V>
void transpose_in_pieces(const Block& block, void* const* operands, ptrdiff_t rows,
                         ptrdiff_t columns) {
  // So few of the source's cache lines are in use at a time that each is fetched once.
  constexpr ptrdiff_t kBand = 64;
  constexpr auto kWidth = static_cast<ptrdiff_t>(kLanesOf<V>);
  auto* y = static_cast<float*>(operands[0]);
  const auto* x = static_cast<const float*>(operands[1]);
  const ptrdiff_t x_stride = block.column[1];
  const ptrdiff_t y_stride = block.row[0];
  for (ptrdiff_t band = 0; band < columns; band += kBand) {
    for (ptrdiff_t row = 0; row < rows; row += 4) {
      const ptrdiff_t r = min(row, rows - 4);
      for (ptrdiff_t column = band; column < min(band + kBand, columns); column += kWidth) {
        const ptrdiff_t c = min(column, columns - kWidth);
        transpose_piece<V>(x + c * x_stride + r, x_stride, y + r * y_stride + c, y_stride);
      }
    }
  }
}

void transpose(const Block& block, void* const* operands, size_t rows, size_t columns) {
  auto run = transpose_in_pieces<Floats>;
  if (columns < kLanes<float>) {
    run = transpose_in_pieces<Quad>;
  }
  run(block, operands, static_cast<ptrdiff_t>(rows), static_cast<ptrdiff_t>(columns));
}

// The compiler widens bytes well in a plain loop, and badly from a short vector.
template <class From>
void to_floats(const Block& block, void* const* operands, size_t rows, size_t columns) {
  auto* __restrict y = static_cast<float*>(operands[0]);
  const auto* __restrict x = static_cast<const From*>(operands[1]);
  for (; rows > 0; --rows, y += block.row[0], x += block.row[1]) {
    for (size_t c = 0; c < columns; ++c) {
      y[c] = static_cast<float>(x[c]);
    }
  }
}

void strided(const Block& block, void* const* operands, size_t rows, size_t columns) {
  auto* y = static_cast<float*>(operands[0]);
  const auto* x = static_cast<const float*>(operands[1]);
  const ptrdiff_t y_step = block.column[0];
  const ptrdiff_t x_step = block.column[1];
  const auto count = static_cast<ptrdiff_t>(columns);
  constexpr auto kWidth = static_cast<ptrdiff_t>(kLanes<float>);
  for (; rows > 0; --rows, y += block.row[0], x += block.row[1]) {
    ptrdiff_t c = 0;
    // One part of complex numbers. The last is left over, since nothing may follow it.
    for (; y_step == 1 && x_step == 2 && c + kWidth < count; c += kWidth) {
      store(even_lanes(load(x + 2 * c), load(x + 2 * c + kWidth)), y + c);
    }
    _Pragma("GCC unroll 4") for (; c < count; ++c) { y[c * y_step] = x[c * x_step]; }
  }
}

}  // namespace

template <>
MoveKernels table<MoveKernels, kLevel>(Extensions /*unused*/) {
  return {.transpose = transpose,
          .from_int8 = to_floats<int8_t>,
          .from_uint8 = to_floats<uint8_t>,
          .from_int32 = to_floats<int32_t>,
          .strided = strided};
}

}  // namespace lanemath
