// Every layout makes three passes: for the largest element, for the terms and their sum, and to
// normalize. Rows spread one group over the lanes. Columns give each group a lane, and short rows
// are transposed into columns.
#include "kernels/softmax.h"

#include "kernels/map.h"
#include "kernels/math/softmax_forms.h"
#include "kernels/simd/across.h"
#include "kernels/simd/transpose.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// Kahan's sum, whose error does not grow with the count. It is fed short plain sums, to spread its
// cost.
template <class V>
struct CompensatedSum {
  V total;
  V excess;

  void add(V value) {
    const V corrected = value - excess;
    const V sum = total + corrected;
    excess = (sum - total) - corrected;
    total = sum;
  }
};

// Calls body(first, count) for each block of [0, n). Whole blocks get their own copy of the body,
// in which the count is a constant.
template <size_t kBlock, class Body>
[[gnu::flatten]] LANEMATH_INLINE void for_each_block(size_t n, Body body) {
  size_t first = 0;
  for (; first + kBlock <= n; first += kBlock) {
    body(first, kBlock);
  }
  if (first < n) {
    body(first, n - first);
  }
}

template <class T>
T* row_of(T* array, size_t row, int64_t stride) {
  return array + static_cast<int64_t>(row) * stride;
}

// A NaN may be passed over: its term spoils the sum in any case.
template <class T>
T largest(const T* x, size_t n) {
  Vec<T> most = broadcast(-kInfinity<T>);
  for_each_block<8 * kLanes<T>>(n, [&](size_t first, size_t count) {
    Vec<T> in_block = broadcast(-kInfinity<T>);
    for_each_vector<T>(count, [&](auto at) {
      in_block = max(at.or_else(at.load(x + first), -kInfinity<T>), in_block);
    });
    most = max(in_block, most);
  });
  return max_lanes(most);
}

template <class Form, class T = typename Form::Element>
T exponentiate(const T* x, T* y, size_t n, T most) {
  const auto shift = Form::Shift::from(broadcast(most));
  CompensatedSum<Vec<T>> sum{};
  for_each_block<8 * kLanes<T>>(n, [&](size_t first, size_t count) {
    Vec<T> in_block{};
    for_each_vector<T>(count, [&](auto at) {
      const auto term = shift(at.or_else(at.load(x + first), -kInfinity<T>));
      at.store(term.unfinished, y + first);
      in_block += term.summand;
    });
    sum.add(in_block);
  });
  return sum_lanes(sum.total);
}

template <class Form, class T = typename Form::Element>
void normalize(T* y, size_t n, T sum) {
  const auto normalizer = Form::Normalizer::from(broadcast(sum));
  for_each_vector<T>(n, [=](auto at) { at.store(normalizer(at.load(y)), y); });
}

template <class Form, class T = typename Form::Element>
void rows(const T* x, int64_t x_stride, T* y, int64_t y_stride, size_t n, size_t count) {
  for (size_t row = 0; row < count; ++row) {
    const T* from = row_of(x, row, x_stride);
    T* to = row_of(y, row, y_stride);
    normalize<Form>(to, n, exponentiate<Form>(from, to, n, largest(from, n)));
  }
}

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
LANEMATH_INLINE void for_each_band(State* states, size_t n, size_t width, Body body) {
  for_each_block<4>(n, [&](size_t first_row, size_t band) {
    for_each_vector<T>(width,
                       [&](auto at) { body(states[at.index / kLanes<T>], at, first_row, band); });
  });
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
    Vec<T> in_band{};
    for (size_t i = 0; i < band; ++i) {
      const auto term = shift(at.load(row_of(x, first + i, x_stride)));
      at.store(term.unfinished, row_of(y, first + i, y_stride));
      in_band += term.summand;
    }
    state.summing.sum.add(in_band);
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

constexpr size_t kLongestShortRow = 32;
// Several vectors of short rows go through the passes together, to hide each other's latency.
constexpr size_t kTileVectors = 4;

// Lane r of column[i * kTileVectors] becomes element i of row r, for count <= kLanes<T> rows.
template <class T>
void rows_to_lanes(const T* x, int64_t stride, size_t n, size_t count, Vec<T>* column) {
  for_each_vector<T>(n, [=](auto at) {
    Vec<T> square[kLanes<T>];
    LANEMATH_UNROLL
    for (size_t row = 0; row < kLanes<T>; ++row) {
      square[row] = row < count ? at.load(row_of(x, row, stride)) : Vec<T>{};
    }
    transpose(square, 1, column + at.index * kTileVectors, kTileVectors);
  });
}

template <class T>
void lanes_to_rows(const Vec<T>* column, T* y, int64_t stride, size_t n, size_t count) {
  for_each_vector<T>(n, [=](auto at) {
    Vec<T> square[kLanes<T>];
    transpose(column + at.index * kTileVectors, kTileVectors, square, 1);
    LANEMATH_UNROLL
    for (size_t row = 0; row < kLanes<T>; ++row) {
      if (row < count) {
        at.store(square[row], row_of(y, row, stride));
      }
    }
  });
}

template <class Form, class T = typename Form::Element>
void short_rows(const T* x, int64_t x_stride, T* y, int64_t y_stride, size_t n, size_t count) {
  constexpr size_t kWidth = kTileVectors * kLanes<T>;
  Vec<T> tile[kLongestShortRow * kTileVectors];
  ColumnState<Form> states[kTileVectors];
  auto* elements = reinterpret_cast<T*>(tile);
  for (size_t first = 0; first < count; first += kWidth) {
    const size_t width = min(kWidth, count - first);
    for (size_t row = 0; row < width; row += kLanes<T>) {
      rows_to_lanes(row_of(x, first + row, x_stride), x_stride, n, width - row,
                    tile + row / kLanes<T>);
    }
    strip<Form>(elements, kWidth, elements, kWidth, n, width, states);
    for (size_t row = 0; row < width; row += kLanes<T>) {
      lanes_to_rows(tile + row / kLanes<T>, row_of(y, first + row, y_stride), y_stride, n,
                    width - row);
    }
  }
}

template <class Form, class T = typename Form::Element>
SoftmaxSteps<T> steps() {
  return {
      .rows = rows<Form>,
      .short_rows = short_rows<Form>,
      .columns = columns<Form>,
      .longest_short_row = kLongestShortRow,
      .largest = largest<T>,
      .exponentiate = exponentiate<Form>,
      .normalize = normalize<Form>,
  };
}

}  // namespace

template <>
SoftmaxKernels<float> table<SoftmaxKernels<float>, kLevel>(Extensions /*unused*/) {
  return {.plain = steps<PlainSoftmax<float>>(), .logarithm = steps<LogSoftmax<float>>()};
}

template <>
SoftmaxKernels<double> table<SoftmaxKernels<double>, kLevel>(Extensions /*unused*/) {
  return {.plain = steps<PlainSoftmax<double>>(), .logarithm = steps<LogSoftmax<double>>()};
}

}  // namespace lanemath
