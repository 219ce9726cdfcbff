// Softmax of groups that lie side by side, each in a lane of its own.
#pragma once

#include "kernels/softmax/rows.h"

namespace lanemath::LANEMATH_LEVEL::softmax {

// What a vector of columns carries down the rows in each pass.
template <class Form>
union ColumnState {
  struct Summing {
    typename Form::Shift shift;
    CompensatedSum<typename Form::V> sum;
  };

  typename Form::V largest;
  Summing summing;
  typename Form::Normalizer normalizer;
};

// Calls body(state, at, first_row, rows) across the columns, for a band of rows at a time. A band
// shares the cost of loading the state, and memory is still read as a few plain streams.
template <class T, class State, class Body>
[[gnu::flatten]] LANEMATH_INLINE void for_each_band(State* states, size_t n, size_t width,
                                                    Body body) {
  const auto across = [&](size_t first_row, size_t band) {
    for_each_vector<T>(width,
                       [&](auto at) { body(states[at.index / kLanes<T>], at, first_row, band); });
  };
  size_t row = 0;
  for (; row + kBand <= n; row += kBand) {
    across(row, kBand);
  }
  for (; row < n; ++row) {
    across(row, 1);
  }
}

// `width` columns, with a state for each vector of them.
template <class Form, class T = typename Form::Element>
void strip(const T* x, int64_t x_stride, T* y, int64_t y_stride, size_t n, size_t width,
           ColumnState<Form>* states) {
  const size_t vectors = (width + kLanes<T> - 1) / kLanes<T>;
  for (size_t v = 0; v < vectors; ++v) {
    states[v].largest = broadcast(-kInfinity<T>);
  }
  for_each_band<T>(states, n, width, [=](auto& state, auto at, size_t first, size_t band) {
    Vec<T> most = state.largest;
    for (size_t i = 0; i < band; ++i) {
      most = max(most, at.load(row_of(x, first + i, x_stride)));
    }
    state.largest = most;
  });

  for (size_t v = 0; v < vectors; ++v) {
    states[v].summing = {Form::Shift::from(states[v].largest), CompensatedSum<Vec<T>>{}};
  }
  for_each_band<T>(states, n, width, [=](auto& state, auto at, size_t first, size_t band) {
    const auto shift = state.summing.shift;
    Vec<T> terms[kBand] = {};
    for (size_t i = 0; i < band; ++i) {
      const auto term = shift(at.load(row_of(x, first + i, x_stride)));
      at.store(term.unfinished, row_of(y, first + i, y_stride));
      terms[i] = term.summand;
    }
    state.summing.sum.add(band == kBand ? sum_of_band(terms) : terms[0]);
  });

  for (size_t v = 0; v < vectors; ++v) {
    states[v].normalizer = Form::Normalizer::from(states[v].summing.sum.total);
  }
  for_each_band<T>(states, n, width, [=](auto& state, auto at, size_t first, size_t band) {
    const auto normalizer = state.normalizer;
    for (size_t i = 0; i < band; ++i) {
      T* row = row_of(y, first + i, y_stride);
      at.store(normalizer(at.load(row)), row);
    }
  });
}

template <class Form, class T = typename Form::Element>
void columns(const T* x, int64_t x_stride, T* y, int64_t y_stride, size_t n, size_t count) {
  constexpr size_t kWidth = 4096 / sizeof(T);
  ColumnState<Form> states[kWidth / kLanes<T>];
  for (size_t first = 0; first < count; first += kWidth) {
    strip<Form>(x + first, x_stride, y + first, y_stride, n, min(kWidth, count - first), states);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL::softmax
