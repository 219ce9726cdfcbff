#include "kernels/graph/reduce.h"

#include "kernels/math/exp.h"
#include "kernels/simd/across.h"
#include "kernels/simd/memory.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;
using std::ptrdiff_t;

template <Reduce kind>
constexpr float kNeutral = kind == Reduce::product ? 1
                           : kind == Reduce::min   ? kInfinity<float>
                           : kind == Reduce::max   ? -kInfinity<float>
                                                   : 0;

template <Reduce kind, class V>
LANEMATH_INLINE V combine(V a, V b) {
  if constexpr (kind == Reduce::product) {
    return a * b;
  } else if constexpr (kind == Reduce::min) {
    return a != a ? a : min(a, b);  // NOLINT(*-redundant-expression): NaN
  } else if constexpr (kind == Reduce::max) {
    return a != a ? a : max(a, b);  // NOLINT(*-redundant-expression): NaN
  } else {
    return a + b;
  }
}

template <Reduce kind>
LANEMATH_INLINE Floats accumulate(Floats total, Floats x, Floats w) {
  return kind == Reduce::dot ? mul_add(x, w, total) : combine<kind>(total, x);
}

// The operands, from some row and column on.
struct Corner {
  float* y;
  const float* x;
  const float* w;
  const float* start;

  explicit Corner(void* const* operands)
      : y(static_cast<float*>(operands[0])),
        x(static_cast<const float*>(operands[1])),
        w(static_cast<const float*>(operands[2])),
        start(static_cast<const float*>(operands[3])) {}

  LANEMATH_INLINE void move(const ptrdiff_t (&strides)[kBlockOperands], ptrdiff_t count) {
    y += strides[0] * count;
    x += strides[1] * count;
    w += strides[2] * count;
    start += strides[3] * count;
  }
};

LANEMATH_INLINE Floats fetch(const float* from, bool moves) {
  return moves ? load(from) : broadcast(*from);
}

// Whose weights differ: those of a depthwise convolution are shared by neighbouring pixels.
enum class Weights { by_column, by_row, by_both };

template <ptrdiff_t rows>
LANEMATH_INLINE void finish_rows(const Block& block, Floats (&totals)[rows], float* y,
                                 size_t columns) {
  if (block.divisor != 1) {
    LANEMATH_UNROLL
    for (Floats& total : totals) {
      total /= block.divisor;
    }
  }
  if (block.clamps) {
    LANEMATH_UNROLL
    for (Floats& total : totals) {
      total = clamp(total, block.bounds.low, block.bounds.high);
    }
  }
  const ptrdiff_t stride = block.row[0];
  if (columns >= kLanes<float>) {
    LANEMATH_UNROLL
    for (ptrdiff_t r = 0; r < rows; ++r, y += stride) {
      store(totals[r], y);
    }
    return;
  }
  LANEMATH_UNROLL
  for (ptrdiff_t r = 0; r < rows; ++r, y += stride) {
    store_first(totals[r], y, columns);
  }
}

// Several rows at a time, since each is one chain of dependent operations.
template <Reduce kind, Weights weights, ptrdiff_t rows>
LANEMATH_INLINE void across_rows(const Block& block, const Corner& at, size_t columns) {
  Floats totals[rows];
  const float* x[rows];
  LANEMATH_UNROLL
  for (ptrdiff_t r = 0; r < rows; ++r) {
    totals[r] = broadcast(kNeutral<kind>);
    x[r] = at.x + static_cast<ptrdiff_t>(opaque(r * block.row[1]));
  }
  const auto add_term = [&](ptrdiff_t x_offset, const float* w) __attribute__((always_inline)) {
    Floats weight{};
    if constexpr (kind == Reduce::dot && weights == Weights::by_column) {
      weight = fetch(w, block.column[2] != 0);
    }
    LANEMATH_UNROLL
    for (ptrdiff_t r = 0; r < rows; ++r) {
      if constexpr (weights != Weights::by_column) {
        weight = fetch(w + r * block.row[2], weights == Weights::by_both);
      }
      totals[r] = accumulate<kind>(totals[r], load(x[r] + x_offset), weight);
    }
  };
  const Tap* tap = block.taps;
  const Tap* end = tap + block.tap_count;
  if (block.run == 1) {
    do {
      add_term(tap->x, at.w + tap->w);
    } while (++tap != end);
  }
  for (; tap != end; ++tap) {
    for (ptrdiff_t i = 0; i < static_cast<ptrdiff_t>(block.run); ++i) {
      add_term(tap->x + i * block.run_step.x, at.w + tap->w + i * block.run_step.w);
    }
  }
  const float* start = at.start;
  Floats first = fetch(start, block.column[3] != 0);
  LANEMATH_UNROLL
  for (ptrdiff_t r = 0; r < rows; ++r) {
    if (r > 0 && block.row[3] != 0) {
      first = fetch(start += block.row[3], block.column[3] != 0);
    }
    totals[r] = combine<kind>(first, totals[r]);
  }
  finish_rows(block, totals, at.y, columns);
}

template <Reduce kind, Weights weights, ptrdiff_t height>
void across_from(const Block& block, Corner first, size_t rows, size_t columns) {
  for (; rows >= height; rows -= height, first.move(block.row, height)) {
    Corner at = first;
    for (size_t c = 0; c < columns; c += kLanes<float>, at.move(block.column, kLanes<float>)) {
      across_rows<kind, weights, height>(block, at, columns - c);
    }
  }
  if constexpr (height > 1) {
    // Only depthwise convolutions are worth the code for every height.
    constexpr bool kHasEach = kind == Reduce::dot && weights == Weights::by_column;
    if (rows > 0) {
      across_from<kind, weights, kHasEach ? height - 1 : height / 2>(block, first, rows, columns);
    }
  }
}

template <Reduce kind>
void across(const Block& block, void* const* operands, size_t rows, size_t columns) {
  constexpr ptrdiff_t kHeight = 8;
  auto run = across_from<kind, Weights::by_column, kHeight>;
  if constexpr (kind == Reduce::dot) {
    if (block.row[2] != 0) {
      run = block.column[2] == 0 ? across_from<kind, Weights::by_row, kHeight>
                                 : across_from<kind, Weights::by_both, kHeight>;
    }
  }
  run(block, Corner(operands), rows, columns);
}

// Term i of a run goes to total i % kLine, whatever the width of a vector.
constexpr size_t kLine = 16;
constexpr size_t kLineVectors = kLine / kLanes<float>;
constexpr size_t kLinesInLongRuns = 4;

template <Reduce kind, size_t vectors>
LANEMATH_INLINE void add_vectors(Floats* totals, const float* x, const float* w) {
  LANEMATH_UNROLL
  for (size_t v = 0; v < vectors; ++v) {
    const Floats weight = kind == Reduce::dot ? load(w + v * kLanes<float>) : Floats{};
    totals[v] = accumulate<kind>(totals[v], load(x + v * kLanes<float>), weight);
  }
}

template <Reduce kind, size_t lines>
LANEMATH_INLINE void add_run(Floats* totals, const float* x, const float* w, size_t run) {
  size_t i = 0;
  for (; lines > 1 && i + lines * kLine <= run; i += lines * kLine) {
    add_vectors<kind, lines * kLineVectors>(totals, x + i, w + i);
  }
  for (; i + kLine <= run; i += kLine) {
    add_vectors<kind, kLineVectors>(totals, x + i, w + i);
  }
  LANEMATH_UNROLL
  for (size_t v = 0; v < kLineVectors; ++v, i += kLanes<float>) {
    if (i + kLanes<float> <= run) {
      add_vectors<kind, 1>(totals + v, x + i, w + i);
    } else if (i < run) {
      const Floats rest = load_first(x + i, run - i);
      totals[v] = kind == Reduce::dot
                      ? mul_add(rest, load_first(w + i, run - i), totals[v])
                      : combine<kind>(totals[v], keep_first(rest, run - i, kNeutral<kind>));
    }
  }
}

template <Reduce kind, size_t lines>
LANEMATH_INLINE float total_along(const Block& block, const Corner& at) {
  Floats totals[lines * kLineVectors];
  LANEMATH_UNROLL
  for (Floats& total : totals) {
    total = broadcast(kNeutral<kind>);
  }
  for (size_t t = 0; t < block.tap_count; ++t) {
    add_run<kind, lines>(totals, at.x + block.taps[t].x, at.w + block.taps[t].w, block.run);
  }
  LANEMATH_UNROLL
  for (size_t half = lines * kLineVectors / 2; half > 0; half /= 2) {
    LANEMATH_UNROLL
    for (size_t v = 0; v < half; ++v) {
      totals[v] = combine<kind>(totals[v], totals[v + half]);
    }
  }
  return fold_lanes(totals[0], [](auto a, auto b) -> decltype(a) { return combine<kind>(a, b); });
}

template <Reduce kind>
void along(const Block& block, void* const* operands, size_t rows, size_t columns) {
  const bool is_long = block.run >= kLinesInLongRuns * kLine;
  for (Corner first(operands); rows > 0; --rows, first.move(block.row, 1)) {
    Corner at = first;
    for (size_t c = 0; c < columns; ++c, at.move(block.column, 1)) {
      const float total = is_long ? total_along<kind, kLinesInLongRuns>(block, at)
                                  : total_along<kind, 1>(block, at);
      const float y = combine<kind>(*at.start, total) / block.divisor;
      *at.y = block.clamps ? min(block.bounds.high, max(block.bounds.low, y)) : y;
    }
  }
}

BlockKernel across_kernel(Reduce reduce) {
  using enum Reduce;
  constexpr BlockKernel kKernels[] = {across<dot>, across<sum>, across<product>, across<min>,
                                      across<max>};
  return kKernels[static_cast<size_t>(reduce)];
}

BlockKernel along_kernel(Reduce reduce) {
  using enum Reduce;
  constexpr BlockKernel kKernels[] = {along<dot>, along<sum>, along<product>, along<min>,
                                      along<max>};
  return kKernels[static_cast<size_t>(reduce)];
}

}  // namespace

template <>
GraphReduceKernels table<GraphReduceKernels, kLevel>(Extensions /*unused*/) {
  return {.across = across_kernel, .along = along_kernel};
}

}  // namespace lanemath
