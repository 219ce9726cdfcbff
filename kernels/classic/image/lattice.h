// Finds the regularity that the index tables do not state.
//
// In a real layer the outputs of one image row share a kernel and a window and have evenly spaced
// bases, and the next row repeats them, border and all, at a fixed distance. Both facts are
// comparisons of the tables with themselves, a few entries on, so they are made a vector at a time.
#pragma once

#include "kernels/classic/image/tables.h"
#include "kernels/loops/map.h"
#include "kernels/simd/across.h"

namespace lanemath::LANEMATH_LEVEL {

// Outputs that share a kernel and a window. Output first + line * period + i, for i < width, has
// the base of the first + line * pitch + i * step, modulo 2^32.
struct Lattice {
  size_t first;
  size_t width;
  size_t lines;
  size_t period;
  ptrdiff_t step;
  ptrdiff_t pitch;

  [[nodiscard]] LANEMATH_INLINE size_t end() const { return first + (lines - 1) * period + width; }
  // How many pixels a line's bases reach over, if they rise.
  [[nodiscard]] LANEMATH_INLINE ptrdiff_t span() const {
    return static_cast<ptrdiff_t>(width - 1) * step + 1;
  }
};

LANEMATH_INLINE int entry_or_zero(const int* table, size_t output) {
  return table != nullptr ? table[output] : 0;
}

// Whether two outputs share a kernel and a window.
LANEMATH_INLINE bool alike(const WindowTables& tables, size_t a, size_t b) {
  return entry_or_zero(tables.window_at, a) == entry_or_zero(tables.window_at, b) &&
         entry_or_zero(tables.kernel_at, a) == entry_or_zero(tables.kernel_at, b);
}

// What each entry gains `lag` entries on.
template <class At>
LANEMATH_INLINE Vec<uint32_t> gains(At at, const int* table, size_t lag) {
  return bit_cast<Vec<uint32_t>>(at.load(table + lag)) - bit_cast<Vec<uint32_t>>(at.load(table));
}

// Zero for the outputs that are like the one `lag` outputs on.
template <class At>
LANEMATH_INLINE Vec<uint32_t> unlike(At at, const WindowTables& tables, size_t lag) {
  Vec<uint32_t> changes{};
  if (tables.window_at != nullptr) {
    changes |= gains(at, tables.window_at, lag);
  }
  if (tables.kernel_at != nullptr) {
    changes |= gains(at, tables.kernel_at, lag);
  }
  return changes;
}

// The first index from `begin` whose lane of test(at) holds, or else `end`.
template <class Test>
[[gnu::flatten]] LANEMATH_INLINE size_t find_first(size_t begin, size_t end, Test test) {
  for (; begin + kLanes<int> <= end; begin += kLanes<int>) {
    if (const uint32_t hits = lane_bits(test(Whole<int>{begin})); hits != 0) {
      return begin + __builtin_ctz(hits);
    }
  }
  const size_t rest = end - begin;
  return begin + __builtin_ctz(lane_bits(test(Part<int>{begin, rest})) | 1U << rest);
}

// The first output from `begin` that is like the next one and the third on, or else the end of the
// tables.
LANEMATH_INLINE size_t find_likeness(const WindowTables& tables, size_t begin) {
  constexpr size_t kReach = 3;
  if (begin + kReach >= tables.outputs) {
    return tables.outputs;
  }
  const size_t found = find_first(begin, tables.outputs - kReach, [&](auto at) {
    return (unlike(at, tables, 1) | unlike(at, tables, kReach)) == 0;
  });
  return found + kReach < tables.outputs ? found : tables.outputs;
}

// Where the outputs that are like `first` end, at `limit` at the latest.
LANEMATH_INLINE size_t end_of_likeness(const WindowTables& tables, size_t first, size_t limit) {
  return 1 + find_first(first, limit - 1, [&](auto at) { return unlike(at, tables, 1) != 0; });
}

// Where the outputs stop repeating those `lag` before them with bases `shift` higher.
LANEMATH_INLINE size_t end_of_repeats(const WindowTables& tables, size_t first, size_t limit,
                                      size_t lag, ptrdiff_t shift) {
  return lag + find_first(first, limit - lag, [&](auto at) {
           const auto off_pace = gains(at, tables.base, lag) ^ static_cast<uint32_t>(shift);
           return (off_pace | unlike(at, tables, lag)) != 0;
         });
}

// The lattice that starts at `first`, which is like the output after it. A line spans at most
// `longest` pixels, unless its step is longer than a vector.
LANEMATH_INLINE Lattice find_lattice(const WindowTables& tables, size_t first, size_t longest) {
  constexpr size_t kWidestBorder = 12;  // between two lines: both sides' padding
  const auto distance = [&](size_t lag) {
    return ptrdiff_t{tables.base[first + lag]} - tables.base[first];
  };
  const ptrdiff_t step = distance(1);
  const size_t widest = longest / min(max(step, ptrdiff_t{1}), ptrdiff_t{kLanes<float>});
  const size_t width =
      end_of_repeats(tables, first, min(first + widest, tables.outputs), 1, step) - first;
  for (size_t period = width; period <= width + kWidestBorder; ++period) {
    if (first + period < tables.outputs && alike(tables, first, first + period)) {
      const ptrdiff_t pitch = distance(period);
      const size_t end = end_of_repeats(tables, first, tables.outputs, period, pitch);
      return {first, width, (end - first - width) / period + 1, period, step, pitch};
    }
  }
  return {first, width, 1, width, step, 0};
}

}  // namespace lanemath::LANEMATH_LEVEL
