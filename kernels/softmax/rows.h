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

// A vector that straddles two cache lines costs two. From this length on, stepping to a boundary
// first repays the extra vector that it takes.
template <class T>
inline constexpr size_t kWorthAligning = 64 * kLanes<T>;

// A NaN may be passed over: its term spoils the sum in any case.
template <class T>
T largest(const T* x, size_t n) {
  constexpr size_t kStep = kLanes<T>;
  Vec<T> most = load_last(x, n, -kInfinity<T>);
  size_t i = 0;
  if (n >= kWorthAligning<T>) {
    most = max(most, load(x));
    i = count_before_boundary(x);
  }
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
  const auto shift = Form::Shift::from(broadcast(most));
  const size_t before_last = (n - 1) / kLanes<T> * kLanes<T>;
  const auto repeated =
      static_cast<LaneOf<Mask>>(before_last == 0 ? 0 : before_last + kLanes<T> - n);
  const auto last = shift(load_last(x, n, -kInfinity<T>));

  CompensatedSum<Vec<T>> sum{lane_indices<Mask>() < repeated ? Vec<T>{} : last.summand, Vec<T>{}};
  size_t i = 0;
  for (; i + kBand * kLanes<T> <= before_last; i += kBand * kLanes<T>) {
    // All loads come first, since one waits for a store at the same offset in another page.
    Vec<T> band[kBand];
    LANEMATH_UNROLL
    for (size_t k = 0; k < kBand; ++k) {
      band[k] = load(x + i + k * kLanes<T>);
    }
    LANEMATH_UNROLL
    for (size_t k = 0; k < kBand; ++k) {
      const auto term = shift(band[k]);
      store(term.unfinished, y + i + k * kLanes<T>);
      band[k] = term.summand;
    }
    sum.add(sum_of_band(band));
  }
  Vec<T> rest{};
  for (; i < before_last; i += kLanes<T>) {
    const auto term = shift(load(x + i));
    store(term.unfinished, y + i);
    rest += term.summand;
  }
  sum.add(rest);
  store_last(last.unfinished, y, n);
  return sum.across_lanes(2 * static_cast<T>(n));  // every term is below 2
}

template <class Form, class T = typename Form::Element>
void normalize(T* y, size_t n, T sum) {
  const auto normalizer = Form::Normalizer::from(broadcast(sum));
  if (n >= kWorthAligning<T>) {
    for_each_aligned_vector(n, y, [=](auto at) { at.store(normalizer(at.load(y)), y); });
    return;
  }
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
