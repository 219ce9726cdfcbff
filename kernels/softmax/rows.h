// Softmax of contiguous groups, each spread over the lanes.
//
// A row's last vector overlaps the one before it. A masked one would reach into the next row, whose
// loads would then wait for its store: that doubles the time of rows of a few vectors.
#pragma once

#include "kernels/loops/map.h"
#include "kernels/simd/across.h"
#include "kernels/softmax/compensated_sum.h"
#include "kernels/softmax/forms.h"

namespace lanemath::LANEMATH_LEVEL::softmax {

// Row i starts `stride` elements, of either sign, after row i - 1.
template <class T>
LANEMATH_INLINE T* row_of(T* array, size_t row, int64_t stride) {
  return array + static_cast<int64_t>(row) * stride;
}

// Lanes that a short row leaves empty hold `fill`.
template <class T>
LANEMATH_INLINE Vec<T> load_last(const T* x, size_t n, T fill) {
  return n >= kLanes<T> ? load(x + n - kLanes<T>) : keep_first(load_first(x, n), n, fill);
}

template <class T>
LANEMATH_INLINE void store_last(Vec<T> v, T* y, size_t n) {
  if (n >= kLanes<T>) {
    store(v, y + n - kLanes<T>);
  } else {
    store_first(v, y, n);
  }
}

// A NaN may be passed over: its term spoils the sum in any case.
template <class T>
T largest(const T* x, size_t n) {
  constexpr size_t kStep = kLanes<T>;
  Vec<T> most = load_last(x, n, -kInfinity<T>);
  size_t i = 0;
  for (; i + 4 * kStep < n; i += 4 * kStep) {
    const Vec<T> low = max(load(x + i), load(x + i + kStep));
    const Vec<T> high = max(load(x + i + 2 * kStep), load(x + i + 3 * kStep));
    most = max(most, max(low, high));
  }
  for (; i + kStep < n; i += kStep) {
    most = max(most, load(x + i));
  }
  return max_lanes(most);
}

template <class Form, class T = typename Form::Element>
T exponentiate(const T* x, T* y, size_t n, T most) {
  using Mask = MaskOf<Vec<T>>;
  constexpr size_t kBlock = 8 * kLanes<T>;
  const auto shift = Form::Shift::from(broadcast(most));
  const size_t before_last = (n - 1) / kLanes<T> * kLanes<T>;
  const auto repeated =
      static_cast<LaneOf<Mask>>(before_last == 0 ? 0 : before_last + kLanes<T> - n);
  const auto last = shift(load_last(x, n, -kInfinity<T>));

  CompensatedSum<Vec<T>> sum{lane_indices<Mask>() < repeated ? Vec<T>{} : last.summand, Vec<T>{}};
  for (size_t i = 0; i < before_last;) {
    Vec<T> in_block{};
    for (const size_t end = min(i + kBlock, before_last); i < end; i += kLanes<T>) {
      const auto term = shift(load(x + i));
      store(term.unfinished, y + i);
      in_block += term.summand;
    }
    sum.add(in_block);
  }
  store_last(last.unfinished, y, n);
  return sum_lanes(sum.total);
}

template <class Form, class T = typename Form::Element>
void normalize(T* y, size_t n, T sum) {
  const auto normalizer = Form::Normalizer::from(broadcast(sum));
  const Vec<T> last = normalizer(load_last(y, n, T{0}));
#pragma GCC unroll 2
  for (size_t i = 0; i + kLanes<T> < n; i += kLanes<T>) {
    store(normalizer(load(y + i)), y + i);
  }
  store_last(last, y, n);
}

template <class Form, class T = typename Form::Element>
[[gnu::flatten]] void rows(const T* x, int64_t x_stride, T* y, int64_t y_stride, size_t n,
                           size_t count) {
  // Each pass waits for the last one's result, so rows that fit in L1 together take it in turns.
  constexpr size_t kMostTogether = 16;
  const size_t together = min(kMostTogether, 1 + 4096 / (n * sizeof(T)));
  T results[kMostTogether];
  for (size_t first = 0; first < count; first += together) {
    const size_t last = min(first + together, count);
    for (size_t row = first; row < last; ++row) {
      results[row - first] = largest(row_of(x, row, x_stride), n);
    }
    for (size_t row = first; row < last; ++row) {
      results[row - first] = exponentiate<Form>(row_of(x, row, x_stride), row_of(y, row, y_stride),
                                                n, results[row - first]);
    }
    for (size_t row = first; row < last; ++row) {
      normalize<Form>(row_of(y, row, y_stride), n, results[row - first]);
    }
  }
}

}  // namespace lanemath::LANEMATH_LEVEL::softmax
