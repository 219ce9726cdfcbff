#include "kernels/sru.h"

#include "kernels/map.h"
#include "kernels/math/exp.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

template <class T>
LANEMATH_INLINE T* run_at(Grid<T> grid, size_t step, size_t row) {
  return grid.data + step * grid.outer + row * grid.inner;
}

// gate * a + (1 - gate) * b. In this form a saturated gate passes its side through exactly.
LANEMATH_INLINE Floats mix(Floats gate, Floats a, Floats b) {
  return mul_add(gate, a, (1.0F - gate) * b);
}

// The gates do not depend on c, so a vector of cells can stay in a register through all the steps
// while the processor works on several steps' gates at once.
void run_classic(const ClassicCells& given) {
  const ClassicCells cells = given;
  for (size_t row = 0; row < cells.rows; ++row) {
    for_each_vector<float>(cells.width, [&](auto at) {
      const auto load_row = [&](Rows<const float> rows) {
        return rows.data == nullptr ? Floats{} : at.load(rows.data + row * rows.stride);
      };
      const Floats forget_bias = load_row(cells.forget_bias);
      const Floats reset_bias = load_row(cells.reset_bias);
      Floats c = load_row(cells.c_before);
      for (size_t t = 0; t < cells.steps; ++t) {
        const Floats forget = sigmoid(at.load(run_at(cells.forget, t, row)) + forget_bias);
        c = mix(forget, c, at.load(run_at(cells.candidate, t, row)));
        if (cells.h.data != nullptr) {
          const Floats reset = sigmoid(at.load(run_at(cells.reset, t, row)) + reset_bias);
          const Floats h = mix(reset, tanh(c), at.load(run_at(cells.skip, t, row)));
          at.store(h, run_at(cells.h, t, row));
        }
      }
      at.store(c, cells.c_after.data + row * cells.c_after.stride);
    });
  }
}

template <bool use_tanh>
LANEMATH_INLINE void step_sequence(const ModelCells& cells, size_t t, size_t row) {
  constexpr size_t kVector = kLanes<float>;
  const float* terms = run_at(cells.terms, t, row);
  const float* weight_c = cells.weight_c;
  const float* x = cells.skip.data == nullptr ? nullptr : run_at(cells.skip, t, row);
  float* state = cells.c.data + row * cells.c.stride;
  float* h = run_at(cells.h, t, row);

  for_each_vector<float>(cells.units, [&](auto at) {
    const Floats before = load(state + at.index);
    const Floats forget = sigmoid(mul_add(load(weight_c), before, load(terms + kVector)));
    const Floats reset =
        sigmoid(mul_add(load(weight_c + kVector), before, load(terms + 2 * kVector)));
    const Floats c = mix(forget, before, load(terms));
    store(c, state + at.index);

    Floats skip{};
    if (x != nullptr) {
      skip = at.load(x) * cells.skip_scale;
    } else if (cells.term_count == 4) {
      skip = load(terms + 3 * kVector);
    }
    at.store(mix(reset, use_tanh ? tanh(c) : c, skip), h);
    terms += cells.term_count * kVector;
    weight_c += 2 * kVector;
  });
}

// Here each step waits for the one before, so the steps are outermost: the other units and
// sequences fill the wait.
template <bool use_tanh>
void run_steps(const ModelCells& given) {
  const ModelCells cells = given;
  for (size_t step = 0; step < cells.steps; ++step) {
    const size_t t = cells.backwards ? cells.steps - 1 - step : step;
    for (size_t row = 0; row < cells.rows; ++row) {
      if (cells.padding.data != nullptr &&
          cells.padding.data[t * cells.padding.stride + row] != 0) {
        __builtin_memset(run_at(cells.h, t, row), 0, cells.units * sizeof(float));
      } else {
        step_sequence<use_tanh>(cells, t, row);
      }
    }
  }
}

void run_model(const ModelCells& cells) {
  if (cells.use_tanh) {
    run_steps<true>(cells);
  } else {
    run_steps<false>(cells);
  }
}

}  // namespace

template <>
SruKernels table<SruKernels, kLevel>(Extensions /*unused*/) {
  return {.run_classic = run_classic, .run_model = run_model};
}

}  // namespace lanemath
