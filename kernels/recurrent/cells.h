// The cells' formulas, for a vector of units. Every kernel takes them from here, and so gives the
// same bits. `Terms` has from_input(gate) and from_state(gate).
#pragma once

#include "kernels/math/mix.h"
#include "kernels/recurrent/fractions.h"

namespace lanemath::LANEMATH_LEVEL {

enum LstmGate : size_t { kInputGate, kForgetGate, kCellGate, kOutputGate, kLstmGates };
enum GruGate : size_t { kResetGate, kUpdateGate, kNewGate, kGruGates };

template <class Terms>
LANEMATH_INLINE Floats sum_of(const Terms& terms, size_t gate) {
  return terms.from_input(gate) + terms.from_state(gate);
}

LANEMATH_INLINE Floats lstm_c(Floats input, Floats forget, Floats cell, Floats c_before) {
  const Fraction added = sigmoid_fraction(input) * tanh_fraction(cell);
  // The forget gate divides alone: when it is 1, c must not be rounded again in every step.
  return mul_add(sigmoid_fraction(forget).value(), c_before, added.value());
}

LANEMATH_INLINE Floats lstm_h(Floats output, Floats c) {
  return (sigmoid_fraction(output) * tanh_fraction(c)).value();
}

template <class Terms>
LANEMATH_INLINE Floats gru_gate(const Terms& terms, GruGate gate) {
  return sigmoid_fraction(sum_of(terms, gate)).value();
}

// What the new gate takes the tanh of.
template <class Terms>
LANEMATH_INLINE Floats gru_new_sum(const Terms& terms) {
  return mul_add(gru_gate(terms, kResetGate), terms.from_state(kNewGate),
                 terms.from_input(kNewGate));
}

LANEMATH_INLINE Floats gru_h(Floats update, Floats new_sum, Floats h_before) {
  return mix(update, h_before, tanh_fraction(new_sum).value());
}

LANEMATH_INLINE Floats tanh_rnn_h(Floats sum) { return tanh_fraction(sum).value(); }
LANEMATH_INLINE Floats relu_rnn_h(Floats sum) { return max(Floats{}, sum); }

}  // namespace lanemath::LANEMATH_LEVEL
