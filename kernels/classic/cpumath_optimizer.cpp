#include "kernels/classic/cpumath_optimizer.h"

#include "kernels/loops/gather.h"
#include "kernels/loops/quad_map.h"
#include "kernels/math/update_rules.h"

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

// Gives x[r] once for each entry of row r, row after row.
struct RowFactors {
  const float* x;
  const int* starts;
  float factor;
  int left;  // in the current row

  LANEMATH_INLINE float next() {
    for (; left == 0; ++starts, ++x) {
      left = starts[1] - starts[0];
      factor = *x;
    }
    --left;
    return factor;
  }

  LANEMATH_INLINE Quad next_four() {
    if (left >= 4) {
      left -= 4;
      return broadcast<float, 4>(factor);
    }
    return Quad{next(), next(), next(), next()};
  }
};

// The state runs on from row to row, and so do the vectors, which are full however short the rows.
void adadelta_csr(const Adadelta& given_state, const float* x, const float* y,
                  const CsrPattern& pattern) {
  const Adadelta state = given_state;
  const int* columns = pattern.columns;
  const auto entries = static_cast<size_t>(pattern.rows == 0 ? 0 : pattern.starts[pattern.rows]);
  RowFactors factors = {.x = x, .starts = pattern.starts, .factor = 0, .left = 0};
  for_each_vector_or_quad(entries, [&](auto at) {
    const auto gradient = [&](size_t e) {
      const Quad four = factors.next_four();
      return four * gather_quad(y, columns + e);
    };
    step_at(at, state, gathered(at, gradient));
  });
  for_each_leftover(entries, [&](OneFloat at) {
    step_at(at, state, Quad{factors.next() * y[columns[at.index]]});
  });
}

}  // namespace

template <>
CpuMathOptimizerKernels table<CpuMathOptimizerKernels, kLevel>(Extensions /*unused*/) {
  return {.momentum = momentum,
          .momentum_outer = momentum_outer,
          .adadelta = adadelta,
          .adadelta_sum = adadelta_sum,
          .adadelta_outer = adadelta_outer,
          .adadelta_slots = adadelta_slots,
          .adadelta_csr = adadelta_csr};
}

}  // namespace lanemath
