// Covers a product with tiles.
#pragma once

#include <utility>

#include "kernels/gemm/tile.h"

namespace lanemath::LANEMATH_LEVEL {

inline constexpr size_t kTileRows = kRegisters == 32 ? 8 : 6;
inline constexpr size_t kTileStrips = kRegisters == 32 ? 4 : 6;
static_assert(kTileRowsMultiple % kTileRows == 0);

// A strip takes a register for b and one for each row's sum. Two are left for a and a product.
template <class Format>
constexpr size_t strips_beside(size_t rows) {
  // An integer's sum is ready in a cycle or two, so fewer of them keep the multipliers busy.
  const size_t most = std::is_integral_v<typename Format::Word> ? 2 : kTileStrips;
  return min(most, (kRegisters - 2) / (rows + 1));
}

// Every tile shape that fits the registers, as of_shape[(rows - 1) * kTileStrips + strips - 1].
template <class Format, class Shapes = std::make_index_sequence<kTileRows * kTileStrips>>
struct Tiles;

template <class Format, size_t... shape>
struct Tiles<Format, std::index_sequence<shape...>> {
  template <size_t rows, size_t strips>
  static constexpr auto kTile =
      multiply_tile<Format, rows, min(strips, strips_beside<Format>(rows))>;

  static constexpr decltype(&multiply_tile<Format, 1, 1>) of_shape[] = {
      kTile<shape / kTileStrips + 1, shape % kTileStrips + 1>...};
};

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

// Takes a panel of strips at a time down all the rows, so that b is read from afar only once.
template <class Format, class T = typename Format::Word>
void multiply(const Product<T>& p) {
  const size_t strip_count = (p.columns + kLanes<T> - 1) / kLanes<T>;
  // Four strips are better taken together by lower tiles than two at a time.
  const size_t tallest = strip_count == 4 && p.rows >= kTileRowsMultiple ? 6 : kTileRows;
  const size_t widest = strips_beside<Format>(min(p.rows, tallest));
  for (size_t strip = 0; strip < strip_count;) {
    const size_t strips = next_cut(strip_count - strip, widest);
    for (size_t row = 0, tile = 0; row < p.rows; ++tile) {
      const size_t rows = next_cut(p.rows - row, tallest);
      // Packed strips are a layer's weights and come from afar, so the first tiles each fetch a
      // strip of the next panel. Otherwise it is the next rows of a that may not be in the cache.
      const T* upcoming =
          p.b.step == kLanes<T>
              ? p.b.data + (tile < strips ? strip + strips + tile : strip) * p.b.stride
              : p.a.data + (row + rows) * p.a.outer;
      // A large product comes back to c after it has left the caches.
      if (p.addend.data == p.c.data && p.depth > 64) {
        prefetch_tile<T>({p.c.data + row * p.c.stride + strip * kLanes<T>, p.c.stride}, rows,
                         strips);
      }
      Tiles<Format>::of_shape[(rows - 1) * kTileStrips + strips - 1](p, row, strip * kLanes<T>,
                                                                     upcoming);
      row += rows;
    }
    strip += strips;
  }
}

template <class Format, size_t... rows>
inline constexpr decltype(&multiply_tile<Format, 1, 1>) kNarrowTiles[] = {
    multiply_tile<Format, rows, 1, true>...};

template <class Format, class T = typename Format::Word>
void multiply_narrow(const Product<T>& p) {
  if (kLevel != Level::avx512 && p.columns == kLanes<T>) {  // only masks can cover a whole vector
    multiply<Format>(p);
    return;
  }
  for (size_t row = 0; row < p.rows;) {
    const size_t rows = next_cut(p.rows - row, 8);
    kNarrowTiles<Format, 1, 2, 3, 4, 5, 6, 7, 8>[rows - 1](p, row, 0, p.a.data);
    row += rows;
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
