// The tile of gemm/tile.h, in its shapes, but with each step of depth found through a table. So one
// kernel serves operands of any strides and every convolution, with no copy for each tap; and since
// either side can be the weights, it fills its vectors with channels or with pixels.
#include "kernels/gemm/cover.h"
#include "kernels/graph/reduce.h"
#include "kernels/math/exp.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;
using std::ptrdiff_t;

constexpr auto kWidth = static_cast<ptrdiff_t>(kLanes<float>);

// A smaller tile has no instruction to spare.
constexpr ptrdiff_t kLeastSumsToPrefetch = 14;

// Tiles of one shape, one below the other.
struct Stack {
  float* y;
  const float* x;
  const float* w;
  const float* start;
  const float* upcoming;  // weights that the tiles ask for, a line in each step
  size_t tiles;
  size_t last_columns;  // in the last strip
};

template <ptrdiff_t rows, ptrdiff_t strips>
LANEMATH_INLINE void add_start(Floats (&sums)[rows][strips], const Block& block,
                               const float* start) {
  const ptrdiff_t stride = block.row[3];
  if (block.column[3] == 0) {
    LANEMATH_UNROLL
    for (ptrdiff_t r = 0; r < rows; ++r, start += stride) {
      LANEMATH_UNROLL
      for (ptrdiff_t s = 0; s < strips; ++s) {
        sums[r][s] += broadcast(*start);
      }
    }
    return;
  }
  LANEMATH_UNROLL
  for (ptrdiff_t r = 0; r < rows; ++r, start += stride) {
    LANEMATH_UNROLL
    for (ptrdiff_t s = 0; s < strips; ++s) {
      sums[r][s] += load(start + s * kWidth);
    }
  }
}

template <ptrdiff_t rows, ptrdiff_t strips>
LANEMATH_INLINE void clamp_sums(Floats (&sums)[rows][strips], Bounds bounds) {
  LANEMATH_UNROLL
  for (ptrdiff_t r = 0; r < rows; ++r) {
    LANEMATH_UNROLL
    for (ptrdiff_t s = 0; s < strips; ++s) {
      sums[r][s] = clamp(sums[r][s], bounds.low, bounds.high);
    }
  }
}

template <ptrdiff_t rows, ptrdiff_t strips>
LANEMATH_INLINE void store_sums(const Floats (&sums)[rows][strips], float* y, ptrdiff_t stride,
                                size_t last_columns) {
  constexpr ptrdiff_t kLast = strips - 1;
  Floats partial[rows];
  LANEMATH_UNROLL
  for (ptrdiff_t r = 0; r < rows; ++r) {
    float* row = y + r * stride;
    LANEMATH_UNROLL
    for (ptrdiff_t s = 0; s < kLast; ++s) {
      store(sums[r][s], row + s * kWidth);
    }
    if (kHasMasks) {
      store_first(sums[r][kLast], row + kLast * kWidth, last_columns);
    } else if (last_columns == kLanes<float>) {
      store(sums[r][kLast], row + kLast * kWidth);
    } else {
      partial[r] = sums[r][kLast];
    }
  }
  if (!kHasMasks && last_columns < kLanes<float>) {
    store_partial_column<float>(partial, rows, last_columns, {},
                                {y + kLast * kWidth, static_cast<size_t>(stride)});
  }
}

template <ptrdiff_t rows, ptrdiff_t strips>
void multiply_stack(const Block& block, Stack& stack) {
  const size_t upcoming_step = block.w_ahead == 0 ? 0 : kOverreadBytes / sizeof(float);
  for (; stack.tiles > 0; --stack.tiles) {
    Floats sums[rows][strips];
    const float* x[rows];
    LANEMATH_UNROLL
    for (ptrdiff_t r = 0; r < rows; ++r) {
      x[r] = stack.x + static_cast<ptrdiff_t>(opaque(r * block.row[1]));
      LANEMATH_UNROLL
      for (ptrdiff_t s = 0; s < strips; ++s) {
        sums[r][s] = Floats{};
      }
    }
    const float* w = stack.w;
    const Tap* tap = block.taps;
    const Tap* end = tap + block.tap_count;
    const float* upcoming = stack.upcoming;
    do {
      if constexpr (rows * strips >= kLeastSumsToPrefetch) {
        prefetch_to_l2(upcoming);
        upcoming += upcoming_step;
      }
      Floats weights[strips];
      LANEMATH_UNROLL
      for (ptrdiff_t s = 0; s < strips; ++s) {
        weights[s] = load(w + tap->w + s * kWidth);
        if constexpr (rows > 1) {
          pin_to_register(weights[s]);
        }
      }
      const ptrdiff_t offset = tap->x;
      LANEMATH_UNROLL
      for (ptrdiff_t r = 0; r < rows; ++r) {
        const Factor<float> factor = load_factor(x[r] + offset);
        LANEMATH_UNROLL
        for (ptrdiff_t s = 0; s < strips; ++s) {
          sums[r][s] = mul_add(factor, weights[s], sums[r][s]);
        }
      }
    } while (++tap != end);
    add_start(sums, block, stack.start);
    if (block.clamps) {
      clamp_sums(sums, block.bounds);
    }
    stack.upcoming = min(upcoming, w + 2 * block.w_ahead);
    store_sums(sums, stack.y, block.row[0], stack.last_columns);
    stack.y += rows * block.row[0];
    stack.x += rows * block.row[1];
    stack.start += rows * block.row[3];
  }
}

using StackKernel = void (*)(const Block& block, Stack& stack);

constexpr size_t kMostStrips = strips_beside<PlainFormat<float>>(1);

struct Shapes {
  StackKernel kernel[kMostStrips + 1][kTileRows + 1];
  size_t tallest[kMostStrips + 1];
  size_t widest[kTileRows + 1];
};

template <size_t index = 0>
constexpr Shapes list_shapes(Shapes shapes = {}) {
  constexpr size_t kRows = index / kMostStrips + 1;
  constexpr size_t kStrips = index % kMostStrips + 1;
  if constexpr (kRows > kTileRows) {
    return shapes;
  } else {
    if constexpr (kStrips <= strips_beside<PlainFormat<float>>(kRows)) {
      shapes.kernel[kStrips][kRows] = multiply_stack<kRows, kStrips>;
      shapes.tallest[kStrips] = kRows;
      shapes.widest[kRows] = kStrips;
    }
    return list_shapes<index + 1>(shapes);
  }
}

constexpr Shapes kShapes = list_shapes();

void multiply(const Block& block, void* const* operands, size_t rows, size_t columns) {
  // Four strips are better taken together by lower tiles than two at a time.
  constexpr auto kUsualRows = min<size_t>(6, kTileRows);
  const size_t strip_count = (columns + kLanes<float> - 1) / kLanes<float>;
  const size_t widest = kShapes.widest[rows <= kTileRows ? rows : kUsualRows];
  for (size_t strip = 0; strip < strip_count;) {
    const size_t strips = next_cut(strip_count - strip, widest);
    const size_t column = strip * kLanes<float>;
    strip += strips;
    Stack stack{static_cast<float*>(operands[0]) + column,
                static_cast<const float*>(operands[1]),
                static_cast<const float*>(operands[2]) + column,
                static_cast<const float*>(operands[3]) + column * block.column[3],
                static_cast<const float*>(operands[2]) + block.w_ahead,
                0,
                min(columns - (strip - 1) * kLanes<float>, kLanes<float>)};
    const size_t tallest = kShapes.tallest[strips];
    for (size_t left = rows; left > 0;) {
      const size_t height = next_cut(left, tallest);
      stack.tiles = left >= 3 * tallest ? left / tallest - 1 : 1;
      left -= stack.tiles * height;
      kShapes.kernel[strips][height](block, stack);
    }
  }
}

}  // namespace

template <>
GraphProductKernels table<GraphProductKernels, kLevel>(Extensions /*unused*/) {
  return {.multiply = multiply};
}

}  // namespace lanemath
