// Covers a product with tiles.
#pragma once

#include <utility>

#include "kernels/gemm/tile.h"

namespace lanemath::LANEMATH_LEVEL {

inline constexpr size_t kTileRows = kRegisters == 32 ? 8 : kRegisters == 16 ? 6 : 4;
static_assert(kTileRowsMultiple % kTileRows == 0);

// Two multipliers that take four cycles are kept busy by this many independent sums.
inline constexpr size_t kSumsInFlight = 8;

// How many strips a tile of so many rows takes at the most.
template <class Format>
constexpr size_t strips_beside(size_t rows) {
  // A strip takes a register for b and one for each row's sum. Two are left for a and a product.
  const size_t fit = (kRegisters - 2) / (rows + 1);
  if (std::is_integral_v<typename Format::Word>) {
    return min<size_t>(fit, 2);  // an integer's sum is ready in a cycle or two
  }
  constexpr size_t kUsual = kRegisters == 32 ? 4 : 6;
  return min(fit, max(kUsual, kSumsInFlight / rows));
}

template <class Format>
using Tile = decltype(&multiply_tile<Format, 1, 1>);

// The tiles of one height, by their number of strips.
template <class Format, size_t rows, size_t... index>
LANEMATH_INLINE const Tile<Format>* tiles_of_height(std::index_sequence<index...> /*widths*/) {
  static constexpr Tile<Format> kTiles[] = {nullptr, multiply_tile<Format, rows, index + 1>...};
  return kTiles;
}

template <class Format, size_t height = 1>
LANEMATH_INLINE Tile<Format> tile_of_shape(size_t rows, size_t strips) {
  if constexpr (height < kTileRows) {
    if (rows > height) {
      return tile_of_shape<Format, height + 1>(rows, strips);
    }
  }
  using Widths = std::make_index_sequence<strips_beside<Format>(height)>;
  return tiles_of_height<Format, height>(Widths{})[strips];
}

// strips_beside(), without its divisions at run time.
template <class Format, size_t... index>
LANEMATH_INLINE size_t widest_tile(size_t rows, std::index_sequence<index...> /*heights*/) {
  static constexpr size_t kWidest[] = {strips_beside<Format>(1),
                                       strips_beside<Format>(index + 1)...};
  return kWidest[rows];
}

// The next cut of `left` items, at most `most`. The last two are evened out, since a sliver of a
// tile has too few sums to keep the multipliers busy.
constexpr size_t next_cut(size_t left, size_t most) {
  if (left <= most) {
    return left;
  }
  return left < 2 * most ? (left + 1) / 2 : most;
}

template <class T>
LANEMATH_INLINE void prefetch_tile(Rows<const T> tile, size_t rows, size_t strips) {
  for (size_t r = 0; r < rows; ++r) {
    for (size_t s = 0; s < strips; ++s) {
      prefetch_to_l2(tile.data + r * tile.stride + s * kLanes<T>);
    }
  }
}

// Packed strips are a layer's weights and come from afar, so a panel's tiles each fetch a part of
// the next panel, as slowly as they can. Otherwise it is the next rows of a that may be far, as
// they are when long rows meet a single panel.
template <class T>
LANEMATH_INLINE Upcoming<T> upcoming_memory(const Product<T>& p, size_t next_strip, size_t step,
                                            size_t tile, size_t next_row, bool is_only_panel) {
  constexpr size_t kLongRow = 512;
  if (p.b.step != kLanes<T>) {
    return {p.a.data + next_row * p.a.outer, kLanes<T>};
  }
  if (is_only_panel && p.depth >= kLongRow) {
    return {p.a.data + next_row * p.a.outer, kTileRows};
  }
  return {p.b.data + next_strip * p.b.stride + tile * p.depth * step, step};
}

// Takes a panel of strips at a time down all the rows, so that b is read from afar only once.
template <class Format, class T = typename Format::Word>
void multiply(const Product<T>& p) {
  // Four strips are better taken together by lower tiles than two at a time.
  constexpr auto kRowsBesideFourStrips = min<size_t>(6, kTileRows);
  // A product that is deeper than this comes back to c after it has left the caches.
  constexpr size_t kDepthThatEvictsC = 64;
  constexpr size_t kLineLanes = 64 / sizeof(T);  // one request fetches a cache line

  const size_t strip_count = (p.columns + kLanes<T> - 1) / kLanes<T>;
  const size_t tallest =
      strip_count == 4 && p.rows >= kTileRowsMultiple ? kRowsBesideFourStrips : kTileRows;
  const size_t widest =
      widest_tile<Format>(min(p.rows, tallest), std::make_index_sequence<kTileRows>{});
  const size_t tiles = p.rows <= tallest ? 1 : (p.rows + tallest - 1) / tallest;
  for (size_t strip = 0; strip < strip_count;) {
    const size_t strips = next_cut(strip_count - strip, widest);
    const size_t column = strip * kLanes<T>;
    const size_t fetch_step = min(kLineLanes, (strips * kLanes<T> + tiles - 1) / tiles);
    for (size_t row = 0, tile = 0; row < p.rows; ++tile) {
      const size_t rows = next_cut(p.rows - row, tallest);
      if (p.addend.data == p.c.data && p.depth > kDepthThatEvictsC) {
        prefetch_tile<T>({p.c.data + row * p.c.stride + column, p.c.stride}, rows, strips);
      }
      const Upcoming<T> upcoming =
          upcoming_memory(p, strip + strips, fetch_step, tile, row + rows, strips == strip_count);
      tile_of_shape<Format>(rows, strips)(p, row, column, upcoming);
      row += rows;
    }
    strip += strips;
  }
}

template <class Format, size_t... rows>
inline constexpr Tile<Format> kNarrowTiles[] = {multiply_tile<Format, rows, 1, true>...};

template <class Format, class T = typename Format::Word>
void multiply_narrow(const Product<T>& p) {
  if (!kHasMasks && p.columns == kLanes<T>) {  // only masks can cover a whole vector
    multiply<Format>(p);
    return;
  }
  for (size_t row = 0; row < p.rows;) {
    const size_t rows = next_cut(p.rows - row, 8);
    kNarrowTiles<Format, 1, 2, 3, 4, 5, 6, 7, 8>[rows - 1](p, row, 0, {});
    row += rows;
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
