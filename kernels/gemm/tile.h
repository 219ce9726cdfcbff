// The micro-kernel.
//
// A tile keeps rows x strips vectors of sums in registers. Each step loads one vector from each
// strip of b and one word from each row of a, so it does rows * strips multiplications for
// rows + strips loads.
//
// A Format says what the words mean. A word is as wide as an element of the result, and may hold
// several narrower numbers that are neighbours in depth. Its members are:
//   Word                       the type of the words and of the result
//   Sum                        the vector that accumulates
//   kParts                     the multiplications that use up a word of b; a has a word for each
//   unpack(b, part)            the operand that this part takes from b
//   accumulate(a, b, sum)      sum + a * b, where a is a Factor
//   finish(sum, a_end, b_end)  the result, given what follows the row of a and the strip of b
#pragma once

#include "kernels/gemm/gemm.h"
#include "kernels/simd/factor.h"
#include "kernels/simd/memory.h"

namespace lanemath::LANEMATH_LEVEL {

// Numbers that are multiplied as they are.
template <class T>
struct PlainFormat {
  using Word = T;
  using Sum = Vec<T>;
  static constexpr size_t kParts = 1;

  LANEMATH_INLINE static Vec<T> unpack(Vec<T> b, size_t /*part*/) { return b; }
  LANEMATH_INLINE static Sum accumulate(Factor<T> a, Vec<T> b, Sum sum) {
    return mul_add(a, b, sum);
  }
  LANEMATH_INLINE static Vec<T> finish(Sum sum, const T* /*a_end*/, const T* /*b_end*/) {
    return sum;
  }
};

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
  if constexpr (is_narrow && kHasMasks) {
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

// A place along the depth in each of a tile's rows of a. An address for each row would leave too
// few registers, so four rows share one. Their offsets are hidden from the compiler, which would
// otherwise derive them anew in every step.
template <class T, size_t rows>
class RowCursor {
 public:
  LANEMATH_INLINE RowCursor(Grid<const T> a, size_t first_row) : step_(a.inner) {
    LANEMATH_UNROLL
    for (size_t r = 1; r < kShared; ++r) {
      offsets_[r] = opaque(r * a.outer);
    }
    LANEMATH_UNROLL
    for (size_t r = 0; r < rows; r += kShared) {
      places_[r / kShared] = a.data + opaque((first_row + r) * a.outer);
    }
  }

  [[nodiscard]] LANEMATH_INLINE const T* in_row(size_t r) const {
    return places_[r / kShared] + offsets_[r % kShared];
  }

  LANEMATH_INLINE void move_on() {
    LANEMATH_UNROLL
    for (size_t r = 0; r < rows; r += kShared) {
      places_[r / kShared] += step_;
    }
  }

 private:
  static constexpr size_t kShared = rows < 4 ? rows : 4;

  const T* places_[(rows + kShared - 1) / kShared];
  size_t offsets_[kShared] = {};
  size_t step_;
};

// Memory that a tile asks for while it works, so that a later tile does not wait for it.
template <class T>
struct Upcoming {
  const T* data;
  size_t step;  // how far to move on with each step of depth
};

// A lower tile is held up by its own loads, and asking for more only gets in their way.
inline constexpr size_t kLeastRowsToPrefetch = 4;

// Computes the tile whose corner is c[row][column]. A narrow tile has at most one strip, and reads
// only the columns of b that it uses.
template <class Format, size_t rows, size_t strips, bool is_narrow = false,
          class T = typename Format::Word>
void multiply_tile(const Product<T>& p, size_t row, size_t column, Upcoming<T> upcoming) {
  // GCC would load b again for each part and each of a few rows, and low tiles wait for their
  // loads. So b is pinned to registers: as it was loaded, if there is room beside a few
  // temporaries.
  constexpr bool kKeepsWords = Format::kParts > 1 && rows == 1 && 2 * strips + 3 <= kRegisters;
  RowCursor<T, rows> a(p.a, row);
  const T* b = p.b.data + column / kLanes<T> * p.b.stride;

  typename Format::Sum sums[strips][rows] = {};
  for (size_t k = p.depth; k > 0; --k) {
    if constexpr (!is_narrow && rows >= kLeastRowsToPrefetch) {
      prefetch_to_l2(upcoming.data);
      upcoming.data += upcoming.step;
    }
    Vec<T> words[strips];
    LANEMATH_UNROLL
    for (size_t part = 0; part < Format::kParts; ++part) {
      Vec<T> operands[strips];
      LANEMATH_UNROLL
      for (size_t s = 0; s < strips; ++s) {
        if (part == 0 || !kKeepsWords) {
          words[s] = is_narrow ? load_first(b, p.columns) : load(b + s * p.b.stride);
        }
        if constexpr (kKeepsWords) {
          pin_to_register(words[s]);
        }
        operands[s] = Format::unpack(words[s], part);
        if constexpr (rows > 1) {
          pin_to_register(operands[s]);
        }
      }
      LANEMATH_UNROLL
      for (size_t r = 0; r < rows; ++r) {
        const Factor<T> factor = load_factor(a.in_row(r));
        LANEMATH_UNROLL
        for (size_t s = 0; s < strips; ++s) {
          sums[s][r] = Format::accumulate(factor, operands[s], sums[s][r]);
          if constexpr (Format::kParts > 1) {
            pin_to_register(sums[s][r]);  // regrouped, the parts' sums would not fit the registers
          }
        }
      }
      a.move_on();
    }
    b += p.b.step;
  }

  LANEMATH_UNROLL
  for (size_t s = 0; s < strips; ++s) {
    Vec<T> results[rows];
    LANEMATH_UNROLL
    for (size_t r = 0; r < rows; ++r) {
      results[r] = Format::finish(sums[s][r], a.in_row(r), b + s * p.b.stride);
    }
    store_column<T, is_narrow>(results, p, row, column + s * kLanes<T>, s == strips - 1);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
