#include "kernels/classic/sru.h"

#include "kernels/loops/map.h"
#include "kernels/math/exp.h"
#include "kernels/math/mix.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

template <class T>
LANEMATH_INLINE T* run_at(Grid<T> grid, size_t step, size_t row) {
  return grid.data + step * grid.outer + row * grid.inner;
}

template <class At>
LANEMATH_INLINE Floats load_or_zero(At at, Rows<const float> rows, size_t row) {
  return rows.data == nullptr ? Floats{} : at.load(rows.data + row * rows.stride);
}

// The gate does not depend on c, so a vector of cells can stay in a register through all the steps
// while the processor works on several steps' gates at once.
void advance(ClassicExtent extent, ClassicStates cells) {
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

void emit(ClassicExtent extent, ClassicOutputs cells) {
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

}  // namespace

template <>
ClassicSruKernels table<ClassicSruKernels, kLevel>(Extensions /*unused*/) {
  return {.advance = advance, .emit = emit};
}

}  // namespace lanemath
