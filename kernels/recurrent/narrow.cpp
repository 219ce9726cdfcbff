#include "kernels/recurrent/narrow.h"

#include "kernels/loops/map.h"
#include "kernels/recurrent/narrow_step.h"
#include "kernels/recurrent/rnn.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

template <class At>
struct Terms {
  At at;  // the vector's place in its band
  const float* input_terms;
  size_t band_width;
  const Floats* sums;

  LANEMATH_INLINE Floats from_input(size_t gate) const {
    return at.load(input_terms + gate * band_width);
  }
  LANEMATH_INLINE Floats from_state(size_t gate) const { return sums[gate]; }
};

template <class Cell, size_t vectors>
[[gnu::flatten]] void run_vectors(const NarrowRun& given) {
  constexpr size_t kGates = Cell::kGates;
  constexpr size_t kLast = (vectors - 1) * kLanes<float>;
  const NarrowRun run = given;
  const float* bias = run.weights + run.units * vectors * kGates * kLanes<float>;

  for (size_t i = 0; i < run.count; ++i) {
    const Place place = run.places[i];
    const size_t row = run.has_terms_reversed ? run.count - 1 - i : i;
    const float* input_terms = run.from_input.data + row * run.from_input.stride;
    float* h = run.h.data + place.row * run.h.stride;
    float* c = run.c.data + place.row * run.c.stride;
    float* y = run.y.data + place.step * run.y.outer + place.row * run.y.inner;

    Floats rows[1][vectors * kGates] = {};
    multiply_narrow_rows([=](size_t /*row*/, size_t k) { return load_factor(h + k); }, run.units,
                         run.weights, rows);
    Floats* sums = rows[0];

    const auto finish = [&]<class At>(size_t unit, At at) {
      const size_t band = unit - at.index;
      const size_t first_sum = unit / kLanes<float> * kGates;
      if constexpr (kGates == kGruGates) {
        sums[first_sum + kNewGate] += load(bias + (first_sum + kNewGate) * kLanes<float>);
      }
      const Terms<At> terms{at, input_terms + band * kGates, min(kBandUnits, run.units - band),
                            sums + first_sum};
      const Floats next = Cell::next_h(terms, h + unit, kGates == kLstmGates ? c + unit : nullptr);
      // Whole, because the next step could not read a partial store until it had reached L1.
      store(next, h + unit);
      at.store(next, y + band);
    };
    LANEMATH_UNROLL
    for (size_t unit = 0; unit != kLast; unit += kLanes<float>) {
      finish(unit, Whole<float>{unit % kBandUnits});
    }
    if (run.units - kLast == kLanes<float>) {
      finish(kLast, Whole<float>{kLast % kBandUnits});
    } else {
      finish(kLast, Part<float>{kLast % kBandUnits, run.units - kLast});
    }
  }
}

template <class Cell, size_t vectors = 1>
void run_any_width(const NarrowRun& run) {
  if constexpr (vectors < kMostNarrowVectors) {
    if (run.units > vectors * kLanes<float>) {
      run_any_width<Cell, vectors + 1>(run);
      return;
    }
  }
  run_vectors<Cell, vectors>(run);
}

}  // namespace

template <>
NarrowRnnKernels table<NarrowRnnKernels, kLevel>(Extensions /*unused*/) {
  return {.most_units = kMostNarrowVectors * kLanes<float>,
          .lstm = run_any_width<LstmCell>,
          .gru = run_any_width<GruCell>,
          .tanh_rnn = run_any_width<PlainCell<tanh_rnn_h>>,
          .relu_rnn = run_any_width<PlainCell<relu_rnn_h>>};
}

}  // namespace lanemath
