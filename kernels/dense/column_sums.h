// y = alpha * (a weighted sum of rows) + beta * y: the product with a matrix's transpose. `Terms`
// says which rows of its matrix() and which weights those are, through row(k) and factor(k);
// from(k, c) leaves out the first k terms and c columns.
//
// A group of rows is summed by itself before it joins the total. That hides the latency of the
// multiply-adds, and shortens the chain of roundings. It has one row from each band.
#pragma once

#include "kernels/loops/fold.h"
#include "kernels/loops/streams.h"

namespace lanemath::LANEMATH_LEVEL {

template <class T>
struct Output {
  T* y;
  T alpha;
  T beta;

  template <class At>
  [[nodiscard]] LANEMATH_INLINE Vec<T> start(At at) const {
    return beta == 0 ? Vec<T>{} : beta * at.load(y);
  }
};

template <class T, size_t height>
struct RowGroup {
  const T* rows[height];
  Vec<T> factors[height];

  template <class Terms>
  LANEMATH_INLINE RowGroup(const Terms& terms, size_t first, size_t gap) {
    LANEMATH_UNROLL
    for (size_t r = 0; r < height; ++r) {
      rows[r] = terms.row(first + r * gap);
      factors[r] = broadcast(terms.factor(first + r * gap));
    }
  }

  template <Source source = Source::near, class At>
  [[nodiscard]] LANEMATH_INLINE Vec<T> sum(At at) const {
    Vec<T> total = load_stream<source>(at, rows[0]) * factors[0];
    LANEMATH_UNROLL
    for (size_t r = 1; r < height; ++r) {
      total = mul_add(load_stream<source>(at, rows[r]), factors[r], total);
    }
    return total;
  }
};

// Calls body(group) for groups that cover the rows from `begin` to `end`: as many of this height as
// fit, then lower ones.
template <class T, size_t height, class Terms, class Body>
LANEMATH_INLINE void for_each_group(const Terms& terms, size_t begin, size_t end, Body body) {
  const size_t gap = (end - begin) / height;
  for (size_t k = begin; k < begin + gap; ++k) {
    body(RowGroup<T, height>(terms, k, gap));
  }
  if constexpr (height > 1) {
    for_each_group<T, height == 8 ? 4 : 1>(terms, begin + gap * height, end, body);
  }
}

// Rows of a few vectors keep their totals in registers. `at` are those vectors, and may overlap.
template <class T, class Terms, class... At>
LANEMATH_INLINE void sum_narrow_columns(const Terms& terms, size_t count, Output<T> out, At... at) {
  Vec<T> totals[sizeof...(at)] = {};
  for_each_group<T, 4>(terms, 0, count, [&](const auto& group) {
    Vec<T>* total = totals;
    ((*total++ += group.sum(at)), ...);
  });
  const Vec<T>* total = totals;
  const Vec<T> results[] = {mul_add(broadcast(out.alpha), *total++, out.start(at))...};
  const Vec<T>* result = results;
  (at.store(*result++, out.y), ...);
}

// Wider rows keep them in y, but for the first and the last vector, which may overlap the others.
// Those start at `second`. A column's sum does not depend on its lane, so that changes no bit.
template <Source source, class T, class Terms>
LANEMATH_INLINE void sum_wide_columns(const Terms& terms, size_t count, size_t columns,
                                      size_t second, Output<T> out) {
  const Whole<T> first{0};
  const Whole<T> last{columns - kLanes<T>};
  const Vec<T> alpha = broadcast(out.alpha);
  Vec<T> first_total = out.start(first);
  Vec<T> last_total = out.start(last);
  for (Whole<T> at{second}; at.index < last.index; at.index += kLanes<T>) {
    at.store(out.start(at), out.y);
  }
  for_each_group<T, kStreams<source>>(terms, 0, count, [&](const auto& group) {
    first_total = mul_add(alpha, group.template sum<source>(first), first_total);
    for (Whole<T> at{second}; at.index < last.index; at.index += kLanes<T>) {
      at.store(mul_add(alpha, group.template sum<source>(at), at.load(out.y)), out.y);
    }
    last_total = mul_add(alpha, group.template sum<source>(last), last_total);
  });
  first.store(first_total, out.y);
  last.store(last_total, out.y);
}

template <class T, class Terms>
[[gnu::flatten, gnu::noinline]] void sum_block(const Terms& shared, size_t count, size_t columns,
                                               T* y, T alpha, T beta) {
  const Terms terms = shared;
  const Output<T> out{y, alpha, beta};
  const auto vector = [](size_t k) { return Whole<T>{k * kLanes<T>}; };
  const Whole<T> last{columns - kLanes<T>};
  if (columns < kLanes<T>) {
    sum_narrow_columns(terms, count, out, Part<T>{0, columns});
  } else if (columns == kLanes<T>) {
    sum_narrow_columns(terms, count, out, last);
  } else if (columns <= 2 * kLanes<T>) {
    sum_narrow_columns(terms, count, out, vector(0), last);
  } else if (columns <= 3 * kLanes<T>) {
    sum_narrow_columns(terms, count, out, vector(0), vector(1), last);
  } else if (columns <= 4 * kLanes<T>) {
    sum_narrow_columns(terms, count, out, vector(0), vector(1), vector(2), last);
  } else {
    // If the rows share their alignment, their vectors need not straddle cache lines.
    const Rows<const T> a = terms.matrix();
    const size_t head = a.stride % kLanes<T> == 0 ? count_before_boundary(a.data) : 0;
    const size_t second = head != 0 ? head : kLanes<T>;
    const Rows<const T> from_boundary{nullptr, a.stride};
    if (counts_as_far(from_boundary, count * columns * sizeof(T))) {
      sum_wide_columns<Source::far>(terms, count, columns, second, out);
    } else {
      sum_wide_columns<Source::near>(terms, count, columns, second, out);
    }
  }
}

inline constexpr size_t kBlockRows = 4 * kLongestChain;

// More rows than that are summed in blocks, whose results are added in double.
template <class T, class Terms>
[[gnu::noinline]] void sum_tall_columns(const Terms& terms, size_t count, size_t columns,
                                        Output<T> out) {
  constexpr size_t kChunk = 4096 / sizeof(T);
  T block[kChunk];
  double totals[kChunk];
  for (size_t c = 0; c < columns; c += kChunk) {
    const size_t n = min(kChunk, columns - c);
    for (size_t k = 0; k < count; k += kBlockRows) {
      sum_block<T>(terms.from(k, c), min(kBlockRows, count - k), n, block, 1, 0);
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
LANEMATH_INLINE void sum_columns(const Terms& terms, size_t count, size_t columns, Output<T> out) {
  if (count <= kBlockRows) {
    sum_block(terms, count, columns, out.y, out.alpha, out.beta);
  } else {
    sum_tall_columns(terms, count, columns, out);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
