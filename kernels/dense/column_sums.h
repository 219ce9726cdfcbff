// y = alpha * (a weighted sum of rows) + beta * y: the product with a matrix's transpose.
//
// A strip of columns keeps its sums in registers while it runs down a band of rows. `Terms` says
// which rows and weights those are: it has row(k) and factor(k).
#pragma once

#include "kernels/fold.h"

namespace lanemath::LANEMATH_LEVEL {

// So many rows are summed among themselves first. That hides the multiply-adds' latency even in a
// strip of one vector, and shortens the chain of roundings.
inline constexpr size_t kRowGroup = 4;
inline constexpr size_t kStripWidth = 8;

template <class T>
struct Output {
  T* y;
  T alpha;
  T beta;
};

// `width` whole vectors from `column` on, and then `extra` elements.
template <class T, size_t width>
struct ColumnStrip {
  size_t column;
  size_t extra;

  template <class Body>
  LANEMATH_INLINE void for_each(Vec<T> (&sums)[width + 1], Body body) const {
    LANEMATH_UNROLL
    for (size_t k = 0; k != width; ++k) {
      body(sums[k], Whole<T>{column + k * kLanes<T>});
    }
    if (extra != 0) {
      body(sums[width], Part<T>{column + width * kLanes<T>, extra});
    }
  }
};

template <size_t height, class T, size_t width, class Terms>
LANEMATH_INLINE void add_row_group(const Terms& terms, size_t first, ColumnStrip<T, width> strip,
                                   Vec<T> (&sums)[width + 1]) {
  const T* rows[height];
  Vec<T> factors[height];
  LANEMATH_UNROLL
  for (size_t r = 0; r < height; ++r) {
    rows[r] = terms.row(first + r);
    factors[r] = broadcast(terms.factor(first + r));
  }
  strip.for_each(sums, [&](Vec<T>& sum, auto at) {
    Vec<T> group = at.load(rows[0]) * factors[0];
    LANEMATH_UNROLL
    for (size_t r = 1; r < height; ++r) {
      group = mul_add(at.load(rows[r]), factors[r], group);
    }
    sum += group;
  });
}

template <class T, size_t width, class Terms>
[[gnu::flatten]] LANEMATH_INLINE void sum_strip(const Terms& terms, size_t begin, size_t end,
                                                ColumnStrip<T, width> strip, Output<T> out) {
  Vec<T> sums[width + 1] = {};
  size_t k = begin;
  for (; k + kRowGroup <= end; k += kRowGroup) {
    add_row_group<kRowGroup>(terms, k, strip, sums);
  }
  for (; k < end; ++k) {
    add_row_group<1>(terms, k, strip, sums);
  }
  strip.for_each(sums, [=](Vec<T> sum, auto at) {
    const Vec<T> scaled = out.alpha * sum;
    at.store(out.beta == 0 ? scaled : mul_add(broadcast(out.beta), at.load(out.y), scaled), out.y);
  });
}

// The rows from `begin` to `end`, across all the columns.
template <class T, class Terms>
void sum_band(Terms terms, size_t begin, size_t end, size_t columns, Output<T> out) {
  size_t c = 0;
  for (; c + kStripWidth * kLanes<T> <= columns; c += kStripWidth * kLanes<T>) {
    sum_strip(terms, begin, end, ColumnStrip<T, kStripWidth>{c, 0}, out);
  }
  if (c + 4 * kLanes<T> <= columns) {
    sum_strip(terms, begin, end, ColumnStrip<T, 4>{c, 0}, out);
    c += 4 * kLanes<T>;
  }
  const size_t extra = columns % kLanes<T>;
  switch ((columns - c) / kLanes<T>) {
    case 3:
      return sum_strip(terms, begin, end, ColumnStrip<T, 3>{c, extra}, out);
    case 2:
      return sum_strip(terms, begin, end, ColumnStrip<T, 2>{c, extra}, out);
    case 1:
      return sum_strip(terms, begin, end, ColumnStrip<T, 1>{c, extra}, out);
    default:
      if (extra != 0) {
        sum_strip(terms, begin, end, ColumnStrip<T, 0>{c, extra}, out);
      }
  }
}

// At most kLongestChain groups of rows. Wide rows go in low bands, for the prefetchers' sake.
template <class T, class Terms>
LANEMATH_INLINE void sum_bands(Terms terms, size_t begin, size_t end, size_t columns,
                               Output<T> out) {
  const size_t height = columns <= kStripWidth * kLanes<T> ? end - begin : 8;
  do {
    sum_band(terms, begin, min(begin + height, end), columns, out);
    out.beta = 1;
    begin += height;
  } while (begin < end);
}

inline constexpr size_t kMostRows = kLongestChain * kRowGroup;

// More rows than that are summed in blocks, whose results are added in double.
template <class T, class Terms>
[[gnu::noinline]] void sum_tall_columns(Terms terms, size_t count, size_t columns, Output<T> out) {
  constexpr size_t kChunk = 4096 / sizeof(T);
  T block[kChunk];
  double totals[kChunk];
  for (size_t c = 0; c < columns; c += kChunk) {
    const size_t n = min(kChunk, columns - c);
    for (size_t k = 0; k < count; k += kMostRows) {
      sum_bands<T>(terms.from_column(c), k, min(k + kMostRows, count), n, {block, 1, 0});
      for (size_t i = 0; i < n; ++i) {
        totals[i] = (k == 0 ? 0 : totals[i]) + block[i];
      }
    }
    T* y = out.y + c;
    for (size_t i = 0; i < n; ++i) {
      y[i] = static_cast<T>(out.alpha * totals[i]) + (out.beta == 0 ? 0 : out.beta * y[i]);
    }
  }
}

template <class T, class Terms>
LANEMATH_INLINE void sum_columns(Terms terms, size_t count, size_t columns, Output<T> out) {
  if (count <= kMostRows) {
    sum_bands(terms, 0, count, columns, out);
  } else {
    sum_tall_columns(terms, count, columns, out);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
