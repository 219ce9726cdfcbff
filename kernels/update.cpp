#include "kernels/update.h"

#include "kernels/gather.h"
#include "kernels/update_rules.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

void momentum(float a, const float* grad, float* w, float keep, float* delta, size_t n) {
  for_each_aligned_vector(n, w, [=](auto at) {
    const Floats weights = at.load(w);
    at.store(weights + momentum_rule(at, delta, {keep, a}, at.load(grad)), w);
  });
}

void momentum_outer(float a, const float* x, const float* y, float* w, float keep, float* delta,
                    size_t rows, size_t columns) {
  for (size_t r = 0; r < rows; ++r) {
    momentum(a * x[r], y, w + r * columns, keep, delta + r * columns, columns);
  }
}

LANEMATH_INLINE Adadelta advanced(Adadelta state, size_t n) {
  return {state.w + n, state.g2 + n, state.u2 + n, state.decay, state.eps};
}

template <class At, class V>
LANEMATH_INLINE void step_at(At at, Adadelta state, V g) {
  const V weights = at.load(state.w);
  const Decay<float> decay = {state.decay, 1 - state.decay};
  at.store(weights + adadelta_rule(at, state.g2, state.u2, decay, state.eps, g), state.w);
}

// gradient(at) gives the gradient of the weights there.
template <class Gradient>
LANEMATH_INLINE void step_each(Adadelta state, size_t n, Gradient gradient) {
  for_each_vector<float>(n, [=](auto at) { step_at(at, state, gradient(at)); });
}

void adadelta(const Adadelta& state, const float* grad, size_t n) {
  step_each(state, n, [=](auto at) { return at.load(grad); });
}

void adadelta_sum(const Adadelta& state, const float* grads, size_t count, size_t n) {
  step_each(state, n, [=](auto at) {
    Floats sum{};
    for (size_t k = 0; k < count; ++k) {
      sum += at.load(grads + k * n);
    }
    return sum;
  });
}

void adadelta_outer(const Adadelta& state, const float* x, const float* y, size_t rows,
                    size_t columns) {
  Adadelta row = state;
  for (size_t r = 0; r < rows; ++r, row = advanced(row, columns)) {
    step_each(row, columns, [y, a = x[r]](auto at) { return a * at.load(y); });
  }
}

// A place for the update rules, like those of map.h: one column of four successive rows.
struct FourRows {
  size_t column;
  size_t stride;

  LANEMATH_INLINE Quad load(const float* matrix) const {
    const float* top = matrix + column;
    return Quad{top[0], top[stride], top[2 * stride], top[3 * stride]};
  }

  LANEMATH_INLINE void store(Quad v, float* matrix) const {
    LANEMATH_UNROLL
    for (size_t k = 0; k < 4; ++k) {
      matrix[column + k * stride] = v[k];
    }
  }
};

// The lanes are rows, so a slot that is listed twice takes both steps.
void adadelta_slots(const Adadelta& state, const float* x, const float* y, const Slots& slots,
                    size_t rows, size_t columns) {
  Adadelta band = state;
  for (size_t r = 0; r < rows; r += 4, band = advanced(band, 4 * columns)) {
    const Quad factors = load_quad(x + r);
    for (size_t k = 0; k < slots.count; ++k) {
      const auto column = static_cast<size_t>(slots.positions[k] - slots.origin);
      step_at(FourRows{column, columns}, band, factors * y[column]);
    }
  }
}

// The state runs on from row to row, so the gradient is gathered a block at a time, and the costly
// part of the step fills whole vectors however short the rows are.
void adadelta_csr(const Adadelta& state, const float* x, const float* y,
                  const CsrPattern& pattern) {
  constexpr size_t kBlock = 256;
  alignas(kVectorBytes) float block[kBlock];
  const auto start_of = [starts = pattern.starts](size_t r) {
    return static_cast<size_t>(starts[r]);
  };
  const size_t entries = pattern.rows == 0 ? 0 : start_of(pattern.rows);
  size_t row = 0;
  for (size_t first = 0; first < entries; first += kBlock) {
    const size_t end = min(first + kBlock, entries);
    for (size_t e = first; e < end;) {
      const size_t row_end = start_of(row + 1);
      const size_t n = min(row_end, end) - e;
      const float a = x[row];
      const int* columns = pattern.columns + e;
      float* out = block + (e - first);
      for_each_quad(
          n, [=](size_t i) { store(a * gather_quad(y, columns + i), out + i); },
          [=](size_t i) { out[i] = a * y[columns[i]]; });
      e += n;
      row += e == row_end ? 1 : 0;
    }
    adadelta(advanced(state, first), block, end - first);
  }
}

}  // namespace

template <>
UpdateKernels table<UpdateKernels, kLevel>(Extensions /*unused*/) {
  return {.momentum = momentum,
          .momentum_outer = momentum_outer,
          .adadelta = adadelta,
          .adadelta_sum = adadelta_sum,
          .adadelta_outer = adadelta_outer,
          .adadelta_slots = adadelta_slots,
          .adadelta_csr = adadelta_csr};
}

}  // namespace lanemath
