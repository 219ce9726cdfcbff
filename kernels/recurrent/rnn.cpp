// A cell is one long chain of dependent operations, and the processor can hold only a few such
// chains. So the LSTM and the GRU go over their units twice, with half of the chain each time.
#include "kernels/recurrent/rnn.h"

#include "kernels/loops/map.h"
#include "kernels/recurrent/cells.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// A vector of one sequence's units. `at` is its place in its band.
template <class At>
struct Units {
  At at;
  size_t band;  // the first unit of the band
  size_t band_width;
  StepRow arrays;
  float* input_terms;
  const float* state_terms;

  LANEMATH_INLINE Floats from_input(size_t gate) const {
    return at.load(input_terms + gate * band_width);
  }
  LANEMATH_INLINE Floats from_state(size_t gate) const {
    return at.load(state_terms + gate * band_width);
  }
  LANEMATH_INLINE void replace_input(size_t gate, Floats v) const {
    at.store(v, input_terms + gate * band_width);
  }

  LANEMATH_INLINE Floats h_before() const { return at.load(arrays.h_before + band); }
  LANEMATH_INLINE void set_h(Floats h) const { at.store(h, arrays.h + band); }
  LANEMATH_INLINE Floats c() const { return load(arrays.c + band + at.index); }
  LANEMATH_INLINE void set_c(Floats c) const { store(c, arrays.c + band + at.index); }
};

template <size_t input_gates, size_t state_gates = input_gates, class Body>
[[gnu::flatten]] LANEMATH_INLINE void for_all_units(const GateStep& given, Body body) {
  const GateStep step = given;
  for (size_t row = 0; row < step.rows; ++row) {
    const StepRow arrays = step.arrays[row];
    float* input_terms = step.from_input.data + row * step.from_input.stride;
    const float* state_terms = step.from_state.data + row * step.from_state.stride;
    const auto run_band = [&](size_t start, size_t width) {
      for_each_vector<float>(width, [&]<class At>(At at) {
        body(Units<At>{at, step.first_unit + start, width, arrays,
                       input_terms + start * input_gates, state_terms + start * state_gates});
      });
    };
    size_t start = 0;
    for (; start + kBandUnits <= step.units; start += kBandUnits) {
      run_band(start, kBandUnits);
    }
    if (start < step.units) {
      run_band(start, step.units - start);
    }
  }
}

template <bool has_peepholes>
void lstm(const GateStep& step) {
  constexpr size_t kPeepholes = 3;
  const auto peep = [&](auto units, LstmGate gate, [[maybe_unused]] Floats c) {
    Floats sum = sum_of(units, gate);
    if constexpr (has_peepholes) {
      const auto peephole = min<size_t>(gate, kPeepholes - 1);
      const float* weights = step.peepholes + units.band * kPeepholes + peephole * units.band_width;
      sum = mul_add(units.at.load(weights), c, sum);
    }
    return sum;
  };
  for_all_units<kLstmGates>(step, [&](auto units) {
    const Floats c = units.c();
    units.set_c(lstm_c(peep(units, kInputGate, c), peep(units, kForgetGate, c),
                       sum_of(units, kCellGate), c));
  });
  for_all_units<kLstmGates>(step, [&](auto units) {
    const Floats c = units.c();
    units.set_h(lstm_h(peep(units, kOutputGate, c), c));
  });
}

void gru(const GateStep& step) {
  for_all_units<kGruGates>(step, [](auto units) {
    const Floats new_sum = gru_new_sum(units);
    units.replace_input(kUpdateGate, gru_gate(units, kUpdateGate));
    units.replace_input(kNewGate, new_sum);
  });
  for_all_units<kGruGates>(step, [](auto units) {
    units.set_h(gru_h(units.from_input(kUpdateGate), units.from_input(kNewGate), units.h_before()));
  });
}

void reset_gru(const GateStep& step) {
  for_all_units<kGruGates, 2>(step, [](auto units) {
    units.set_h(gru_gate(units, kResetGate) * units.h_before());
    units.replace_input(kUpdateGate, gru_gate(units, kUpdateGate));
  });
}

void finish_reset_gru(const GateStep& step) {
  for_all_units<kGruGates, 1>(step, [](auto units) {
    const Floats new_sum = units.from_input(kNewGate) + units.from_state(0);
    units.set_h(gru_h(units.from_input(kUpdateGate), new_sum, units.h_before()));
  });
}

template <Floats (*function)(Floats)>
void rnn(const GateStep& step) {
  for_all_units<1>(step, [](auto units) { units.set_h(function(sum_of(units, 0))); });
}

}  // namespace

template <>
RnnKernels table<RnnKernels, kLevel>(Extensions /*unused*/) {
  return {.lstm = lstm<false>,
          .lstm_with_peepholes = lstm<true>,
          .gru = gru,
          .tanh_rnn = rnn<tanh_rnn_h>,
          .relu_rnn = rnn<relu_rnn_h>,
          .reset_gru = reset_gru,
          .finish_reset_gru = finish_reset_gru};
}

}  // namespace lanemath
