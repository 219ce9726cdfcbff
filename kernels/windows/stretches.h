// Finds the regularity that the index tables do not state.
#pragma once

#include "kernels/map.h"
#include "kernels/simd/across.h"
#include "kernels/windows/tables.h"

namespace lanemath::LANEMATH_LEVEL {

// Beyond this distance between bases, too few lanes of a vector of pixels would be of use.
inline constexpr uint32_t kLongestStep = kLanes<float> / 2;

LANEMATH_INLINE int entry_or_zero(const int* table, size_t output) {
  return table != nullptr ? table[output] : 0;
}

// Bit i tells whether the outputs first + i, + 1 and + 2 have one kernel, one window, and bases
// that rise twice by the same short step. For n <= 64 triples.
LANEMATH_INLINE uint64_t regular_triples(const WindowTables& tables, size_t first, size_t n) {
  uint64_t triples = 0;
  for_each_vector<int>(n, [&](auto at) {
    const auto entries = [&](const int* table, size_t ahead) {
      return bit_cast<Vec<uint32_t>>(at.load(table + first + ahead));
    };
    const auto changes = [&](const int* table) {
      return (entries(table, 0) ^ entries(table, 1)) | (entries(table, 1) ^ entries(table, 2));
    };
    const auto step = entries(tables.base, 1) - entries(tables.base, 0);
    auto flaws = (entries(tables.base, 2) - entries(tables.base, 1)) ^ step;
    flaws |= (step - 1) / kLongestStep;
    if (tables.kernel_at != nullptr) {
      flaws |= changes(tables.kernel_at);
    }
    if (tables.window_at != nullptr) {
      flaws |= changes(tables.window_at);
    }
    triples |= uint64_t{lane_bits(flaws == 0)} << at.index;
  });
  return triples;
}

// Cuts the outputs, in order, into stretches of overlapping regular triples and the ranges between
// them, and calls stretch(begin, end) or loose(begin, end) for each.
template <class Stretch, class Loose>
LANEMATH_INLINE void find_stretches(const WindowTables& tables, Stretch stretch, Loose loose) {
  constexpr size_t kWord = 64;
  const size_t triples = max<size_t>(tables.outputs, 2) - 2;
  size_t done = 0;
  bool inside = false;
  for (size_t first = 0; first <= triples; first += kWord) {
    const uint64_t regular = regular_triples(tables, first, min(kWord, triples - first));
    uint64_t edges = regular ^ (regular << 1 | uint64_t{inside});
    for (; edges != 0; edges &= edges - 1, inside = !inside) {
      const size_t edge = first + __builtin_ctzll(edges);
      if (inside) {
        stretch(done, edge + 2);
        done = edge + 2;
      } else if (done < edge) {
        loose(done, edge);
        done = edge;
      }
    }
  }
  if (done < tables.outputs) {
    loose(done, tables.outputs);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
