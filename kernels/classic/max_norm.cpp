// Norms and factors are doubles, because a float holds neither the square of a large weight nor the
// factor that brings it down.
#include "kernels/classic/max_norm.h"

#include "kernels/loops/dot.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

Floats times(Floats v, Widened factors) {
  const auto [low, high] = widen(v);
  return round_to_floats({low * factors.low, high * factors.high});
}

void limit_vector(float limit, float* x, size_t n) {
  const double norm = __builtin_sqrt(dot_in_double(x, x, n));
  if (norm > limit) {
    const Doubles factor = broadcast(limit / norm);
    for_each_vector<float>(n, [=](auto at) { at.store(times(at.load(x), {factor, factor}), x); });
  }
}

Doubles factors_for(Doubles squares, double limit) {
  const Doubles norms = sqrt(squares);
  return norms > limit ? limit / norms : broadcast(1.0);
}

// So many columns go together, so that the matrix is read along its rows.
constexpr size_t kChunk = 1024;

void limit_chunk(float limit, Rows<float> a, size_t rows, size_t columns) {
  Widened cells[kChunk / kLanes<float>];  // first sums of squares, then factors
  const auto cell = [&](auto at) -> Widened& { return cells[at.index / kLanes<float>]; };

  for_each_vector<float>(columns, [&](auto at) { cell(at) = Widened{}; });
  for (size_t r = 0; r < rows; ++r) {
    for_each_vector<float>(columns, [&](auto at) {
      const auto [low, high] = widen(at.load(a.data + r * a.stride));
      cell(at) = Widened{mul_add(low, low, cell(at).low), mul_add(high, high, cell(at).high)};
    });
  }
  for_each_vector<float>(columns, [&](auto at) {
    cell(at) = Widened{factors_for(cell(at).low, limit), factors_for(cell(at).high, limit)};
  });
  for (size_t r = 0; r < rows; ++r) {
    float* row = a.data + r * a.stride;
    for_each_vector<float>(columns, [&](auto at) { at.store(times(at.load(row), cell(at)), row); });
  }
}

void limit_columns(float limit, Rows<float> a, size_t rows, size_t columns) {
  for (size_t c = 0; c < columns && rows != 0; c += kChunk) {
    limit_chunk(limit, {a.data + c, a.stride}, rows, min(kChunk, columns - c));
  }
}

}  // namespace

template <>
MaxNormKernels table<MaxNormKernels, kLevel>(Extensions /*unused*/) {
  return {.limit_vector = limit_vector, .limit_columns = limit_columns};
}

}  // namespace lanemath
