#include "kernels/recurrent/sru.h"

#include "kernels/loops/map.h"
#include "kernels/math/exp.h"
#include "kernels/math/mix.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

template <class T>
LANEMATH_INLINE T* units_at(Grid<T> grid, Place place) {
  return grid.data + place.step * grid.outer + place.row * grid.inner;
}

// Where a vector of units has its terms, and its weights on c.
constexpr size_t kCandidate = 0;
constexpr size_t kForget = kLanes<float>;
constexpr size_t kReset = 2 * kLanes<float>;
constexpr size_t kSkip = 3 * kLanes<float>;
constexpr size_t kWeightsOnC = 2 * kLanes<float>;

// Advances one sequence's state. It leaves the new c and the reset gate in place of their terms.
LANEMATH_INLINE void advance(const SruCells& cells, size_t index) {
  float* terms = cells.terms.data + index * cells.terms.stride;
  const float* weight_c = cells.weight_c;
  float* state = cells.c.data + cells.places[index].row * cells.c.stride;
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

LANEMATH_INLINE void emit(const SruCells& cells, size_t index) {
  const float* terms = cells.terms.data + index * cells.terms.stride;
  const float* x = cells.skip.data == nullptr ? nullptr : units_at(cells.skip, cells.places[index]);
  float* h = units_at(cells.h, cells.places[index]);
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

// A cell is one long chain of dependent operations, and the processor can hold only a few such
// chains. So the outputs trail the states by a few rows, which cuts each chain in two and gives
// the processor other work while a step waits for the one before.
void run(const SruCells& given) {
  constexpr size_t kLag = 2;
  const SruCells cells = given;
  for (size_t i = 0; i < cells.count + kLag; ++i) {
    if (i < cells.count) {
      advance(cells, i);
    }
    if (i >= kLag) {
      emit(cells, i - kLag);
    }
  }
}

}  // namespace

template <>
SruKernels table<SruKernels, kLevel>(Extensions /*unused*/) {
  return {.run = run};
}

}  // namespace lanemath
