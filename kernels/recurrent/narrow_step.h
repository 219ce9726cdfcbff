// The parts of a step that the narrow kernels share.
#pragma once

#include "kernels/recurrent/cells.h"
#include "kernels/simd/factor.h"

namespace lanemath::LANEMATH_LEVEL {

// With more than 48 units, an LSTM's R would not stay in L1.
inline constexpr size_t kMostNarrowVectors = min<size_t>(4, 48 / kLanes<float>);

// The sums that the registers hold beside a product's operands.
inline constexpr size_t kMostNarrowSums = kRegisters - 4;

// A cell gives the next h of a vector of units, whose states are at `h` and `c`.
struct LstmCell {
  static constexpr size_t kGates = kLstmGates;

  template <class Terms>
  LANEMATH_INLINE static Floats next_h(Terms terms, const float* /*h*/, float* c) {
    const Floats next_c = lstm_c(sum_of(terms, kInputGate), sum_of(terms, kForgetGate),
                                 sum_of(terms, kCellGate), load(c));
    store(next_c, c);
    return lstm_h(sum_of(terms, kOutputGate), next_c);
  }
};

struct GruCell {
  static constexpr size_t kGates = kGruGates;

  template <class Terms>
  LANEMATH_INLINE static Floats next_h(Terms terms, const float* h, float* /*c*/) {
    return gru_h(gru_gate(terms, kUpdateGate), gru_new_sum(terms), load(h));
  }
};

template <Floats (*function)(Floats)>
struct PlainCell {
  static constexpr size_t kGates = 1;

  template <class Terms>
  LANEMATH_INLINE static Floats next_h(Terms terms, const float* /*h*/, float* /*c*/) {
    return function(sum_of(terms, 0));
  }
};

// Adds to each row of sums its inputs, which are input(row, k), times the weights. It takes as many
// sums at a time as the registers hold.
template <size_t first = 0, size_t rows, size_t count, class Input>
LANEMATH_INLINE void multiply_narrow_rows(Input input, size_t depth, const float* weights,
                                          Floats (&sums)[rows][count]) {
  constexpr size_t kEnd = rows * (count - first) <= kMostNarrowSums ? count : count / 2;
  for (size_t k = 0; k < depth; ++k) {
    decltype(input(0, 0)) factors[rows];
    LANEMATH_UNROLL
    for (size_t r = 0; r < rows; ++r) {
      factors[r] = input(r, k);
    }
    LANEMATH_UNROLL
    for (size_t i = first; i < kEnd; ++i) {
      Floats weight = load(weights + (k * count + i) * kLanes<float>);
      if constexpr (rows > 1) {
        pin_to_register(weight);  // or GCC would load it again for each row
      }
      LANEMATH_UNROLL
      for (size_t r = 0; r < rows; ++r) {
        sums[r][i] = mul_add(factors[r], weight, sums[r][i]);
      }
    }
  }
  if constexpr (kEnd < count) {
    multiply_narrow_rows<kEnd>(input, depth, weights, sums);
  }
}

}  // namespace lanemath::LANEMATH_LEVEL
