// The micro-kernel, and the loops that cover a product with it.
//
// A tile keeps rows x strips vectors of sums in registers. Each step loads one vector from each
// strip of b and broadcasts one word from each row of a, so it does rows * strips multiplications
// for rows + strips loads.
//
// A Format says what the words mean. A word is as wide as an element of the result, and may hold
// several narrower numbers that are neighbours in depth. Its members are:
//   Word                       the type of the words and of the result
//   Sum                        the vector that accumulates
//   kParts                     the multiplications that use up a word of b; a has a word for each
//   unpack(b, part)            the operand that this part takes from b
//   accumulate(a, b, sum)      sum + a * b
//   finish(sum, a_end, b_end)  the result, given what follows the row of a and the strip of b
#pragma once

#include <utility>

#include "kernels/gemm.h"
#include "kernels/simd/arithmetic.h"
#include "kernels/simd/memory.h"

namespace lanemath::LANEMATH_LEVEL {

// Numbers that are multiplied as they are.
template <class T>
struct PlainFormat {
  using Word = T;
  using Sum = Vec<T>;
  static constexpr size_t kParts = 1;

  LANEMATH_INLINE static Vec<T> unpack(Vec<T> b, size_t /*part*/) { return b; }
  LANEMATH_INLINE static Sum accumulate(Vec<T> a, Vec<T> b, Sum sum) { return mul_add(a, b, sum); }
  LANEMATH_INLINE static Vec<T> finish(Sum sum, const T* /*a_end*/, const T* /*b_end*/) {
    return sum;
  }
};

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

// Keeps the compiler from regrouping the parts' sums, which would make it run out of registers.
template <class V>
LANEMATH_INLINE void pin_to_register(V& v) {
  asm volatile("" : "+v"(v));
}

template <class T>
LANEMATH_INLINE void store_partial_rows(const Vec<T>* results, size_t rows, size_t count,
                                        Rows<const T> addend, Rows<T> c) {
  for (size_t r = 0; r < rows; ++r) {
    Vec<T> result = results[r];
    if (addend.data != nullptr) {
      result += load_first(addend.data + r * addend.stride, count);
    }
    store_first(result, c.data + r * c.stride, count);
  }
}

// Out of line, because it is rare and every tile shape would carry a copy for each row.
template <class T>
[[gnu::noinline]] void store_partial_column(const Vec<T>* results, size_t rows, size_t count,
                                            Rows<const T> addend, Rows<T> c) {
  store_partial_rows(results, rows, count, addend, c);
}

// Writes one strip's results for a tile's rows, from c[row][column] down.
template <class T, bool is_narrow, size_t rows>
LANEMATH_INLINE void store_column(Vec<T> (&results)[rows], const Product<T>& p, size_t row,
                                  size_t column, bool is_last_strip) {
  const Rows<T> c{p.c.data + row * p.c.stride + column, p.c.stride};
  Rows<const T> addend = p.addend;
  if (addend.data != nullptr) {
    addend.data += row * addend.stride + column;
  }
  if constexpr (is_narrow && kLevel == Level::avx512) {  // where it is one instruction a row
    store_partial_rows<T>(results, rows, p.columns, addend, c);
    return;
  }
  if (is_narrow || (is_last_strip && p.columns - column < kLanes<T>)) {
    Vec<T> spilled[rows];  // a copy, so that only this path puts the results in memory
    LANEMATH_UNROLL
    for (size_t r = 0; r < rows; ++r) {
      spilled[r] = results[r];
    }
    store_partial_column<T>(spilled, rows, p.columns - column, addend, c);
    return;
  }
  if (addend.data != nullptr) {
    LANEMATH_UNROLL
    for (size_t r = 0; r < rows; ++r) {
      results[r] += load(addend.data + r * addend.stride);
    }
  }
  LANEMATH_UNROLL
  for (size_t r = 0; r < rows; ++r) {
    store(results[r], c.data + r * c.stride);
  }
}

// Computes the tile whose corner is c[row][column]. Meanwhile it asks for the memory at `upcoming`,
// a vector for each step, so that a later tile does not wait for it. A narrow tile has at most
// one strip, and reads only the columns of b that it uses.
template <class Format, size_t rows, size_t strips, bool is_narrow = false,
          class T = typename Format::Word>
void multiply_tile(const Product<T>& p, size_t row, size_t column, const T* upcoming) {
  const T* a = p.a.data + row * p.a.outer;
  const T* b = p.b.data + column / kLanes<T> * p.b.stride;

  // Hidden from the compiler, which would otherwise derive them anew in every step.
  size_t row_offsets[rows] = {};
  LANEMATH_UNROLL
  for (size_t r = 1; r < rows; ++r) {
    row_offsets[r] = r * p.a.outer;
    asm("" : "+r"(row_offsets[r]));
  }

  typename Format::Sum sums[strips][rows] = {};
  for (size_t k = p.depth; k > 0; --k) {
    if constexpr (!is_narrow) {
      prefetch_to_l2(upcoming);
    }
    LANEMATH_UNROLL
    for (size_t part = 0; part < Format::kParts; ++part) {
      Vec<T> operands[strips];
      LANEMATH_UNROLL
      for (size_t s = 0; s < strips; ++s) {
        operands[s] =
            Format::unpack(is_narrow ? load_first(b, p.columns) : load(b + s * p.b.stride), part);
      }
      LANEMATH_UNROLL
      for (size_t r = 0; r < rows; ++r) {
        const Vec<T> factor = broadcast(a[row_offsets[r]]);
        LANEMATH_UNROLL
        for (size_t s = 0; s < strips; ++s) {
          sums[s][r] = Format::accumulate(factor, operands[s], sums[s][r]);
          if constexpr (Format::kParts > 1) {
            pin_to_register(sums[s][r]);
          }
        }
      }
      a += p.a.inner;
    }
    b += p.b.step;
    upcoming += kLanes<T>;
  }

  LANEMATH_UNROLL
  for (size_t s = 0; s < strips; ++s) {
    Vec<T> results[rows];
    LANEMATH_UNROLL
    for (size_t r = 0; r < rows; ++r) {
      results[r] = Format::finish(sums[s][r], a + row_offsets[r], b + s * p.b.stride);
    }
    store_column<T, is_narrow>(results, p, row, column + s * kLanes<T>, s == strips - 1);
  }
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
