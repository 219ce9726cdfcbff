#include "kernels/recurrent/sru.h"

#include "kernels/loops/map.h"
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

template <class At>
LANEMATH_INLINE Floats load_or_zero(At at, Rows<const float> rows, size_t row) {
  return rows.data == nullptr ? Floats{} : at.load(rows.data + row * rows.stride);
}

// The gate does not depend on c, so a vector of cells can stay in a register through all the steps
// while the processor works on several steps' gates at once.
void advance_classic(ClassicExtent extent, ClassicStates cells) {
  for (size_t row = 0; row < extent.rows; ++row) {
    for_each_vector<float>(extent.width, [&](auto at) {
      const Floats bias = load_or_zero(at, cells.bias, row);
      Floats c = load_or_zero(at, cells.before, row);
      for (size_t t = 0; t < extent.steps; ++t) {
        float* candidate = run_at(cells.candidate, t, row);
        c = mix(sigmoid(at.load(run_at(cells.forget, t, row)) + bias), c, at.load(candidate));
        at.store(c, candidate);
      }
      at.store(c, cells.after.data + row * cells.after.stride);
    });
  }
}

void emit_classic(ClassicExtent extent, ClassicOutputs cells) {
  for (size_t t = 0; t < extent.steps; ++t) {
    for (size_t row = 0; row < extent.rows; ++row) {
      for_each_vector<float>(extent.width, [&](auto at) {
        const Floats reset =
            sigmoid(at.load(run_at(cells.reset, t, row)) + load_or_zero(at, cells.bias, row));
        const Floats c = at.load(run_at(cells.state, t, row));
        at.store(mix(reset, tanh(c), at.load(run_at(cells.skip, t, row))), run_at(cells.h, t, row));
      });
    }
  }
}

// Where a vector of units has its terms, and its weights on c.
constexpr size_t kCandidate = 0;
constexpr size_t kForget = kLanes<float>;
constexpr size_t kReset = 2 * kLanes<float>;
constexpr size_t kSkip = 3 * kLanes<float>;
constexpr size_t kWeightsOnC = 2 * kLanes<float>;

// Advances one sequence's state. It leaves the new c and the reset gate in place of their terms.
LANEMATH_INLINE void advance(const ModelCells& cells, size_t t, size_t row) {
  float* terms = run_at(cells.terms, t, row);
  const float* weight_c = cells.weight_c;
  float* state = cells.c.data + row * cells.c.stride;
  for (size_t i = 0; i < cells.units; i += kLanes<float>) {
    const Floats before = load(state + i);
    const Floats forget = sigmoid(mul_add(load(weight_c), before, load(terms + kForget)));
    const Floats reset =
        sigmoid(mul_add(load(weight_c + kLanes<float>), before, load(terms + kReset)));
    const Floats c = mix(forget, before, load(terms + kCandidate));
    store(c, state + i);
    store(c, terms + kCandidate);
    store(reset, terms + kReset);
    terms += cells.term_count * kLanes<float>;
    weight_c += kWeightsOnC;
  }
}

LANEMATH_INLINE void emit(const ModelCells& cells, size_t t, size_t row) {
  const float* terms = run_at(cells.terms, t, row);
  const float* x = cells.skip.data == nullptr ? nullptr : run_at(cells.skip, t, row);
  float* h = run_at(cells.h, t, row);
  for_each_vector<float>(cells.units, [&](auto at) {
    Floats skip{};
    if (x != nullptr) {
      skip = at.load(x) * cells.skip_scale;
    } else if (cells.term_count == 4) {
      skip = load(terms + kSkip);
    }
    const Floats c = load(terms + kCandidate);
    at.store(mix(load(terms + kReset), cells.use_tanh ? tanh(c) : c, skip), h);
    terms += cells.term_count * kLanes<float>;
  });
}

// Walks the rows of each step, and the steps in the direction of time.
struct Cursor {
  size_t t;
  size_t row;

  LANEMATH_INLINE bool at_padding(const ModelCells& cells) const {
    return cells.padding.data != nullptr && cells.padding.data[t * cells.padding.stride + row] != 0;
  }

  LANEMATH_INLINE void move_on(const ModelCells& cells) {
    if (++row == cells.rows) {
      row = 0;
      t = cells.backwards ? t - 1 : t + 1;
    }
  }
};

// A cell is one long chain of dependent operations, and the processor can hold only a few such
// chains. So the outputs trail the states by a few rows, which cuts each chain in two and gives
// the processor other work while a step waits for the one before.
void run_model(const ModelCells& given) {
  constexpr size_t kLag = 2;
  const ModelCells cells = given;
  const size_t count = cells.steps * cells.rows;
  Cursor state{cells.backwards ? cells.steps - 1 : 0, 0};
  Cursor output = state;
  for (size_t i = 0; i < count + kLag; ++i) {
    if (i < count) {
      if (!state.at_padding(cells)) {
        advance(cells, state.t, state.row);
      }
      state.move_on(cells);
    }
    if (i >= kLag) {
      if (output.at_padding(cells)) {
        for_each_vector<float>(cells.units, [&](auto at) {
          at.store(Floats{}, run_at(cells.h, output.t, output.row));
        });
      } else {
        emit(cells, output.t, output.row);
      }
      output.move_on(cells);
    }
  }
}

}  // namespace

template <>
SruKernels table<SruKernels, kLevel>(Extensions /*unused*/) {
  return {.advance_classic = advance_classic, .emit_classic = emit_classic, .run_model = run_model};
}

}  // namespace lanemath
