#include "kernels/recurrent/narrow.h"

#include "kernels/loops/map.h"
#include "kernels/recurrent/cells.h"
#include "kernels/recurrent/rnn.h"
#include "kernels/simd/factor.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

// With more than 48 units, an LSTM's R would not stay in L1.
constexpr size_t kMostVectors = min<size_t>(4, 48 / kLanes<float>);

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

// A cell gives the next h of a vector of units, whose states are at `h` and `c`.
struct Lstm {
  static constexpr size_t kGates = kLstmGates;

  template <class At>
  LANEMATH_INLINE static Floats next_h(Terms<At> terms, const float* /*h*/, float* c) {
    const Floats next_c = lstm_c(sum_of(terms, kInputGate), sum_of(terms, kForgetGate),
                                 sum_of(terms, kCellGate), load(c));
    store(next_c, c);
    return lstm_h(sum_of(terms, kOutputGate), next_c);
  }
};

struct Gru {
  static constexpr size_t kGates = kGruGates;

  template <class At>
  LANEMATH_INLINE static Floats next_h(Terms<At> terms, const float* h, float* /*c*/) {
    return gru_h(gru_gate(terms, kUpdateGate), gru_new_sum(terms), load(h));
  }
};

template <Floats (*function)(Floats)>
struct Rnn {
  static constexpr size_t kGates = 1;

  template <class At>
  LANEMATH_INLINE static Floats next_h(Terms<At> terms, const float* /*h*/, float* /*c*/) {
    return function(sum_of(terms, 0));
  }
};

// sums = h R, as many at a time as the registers hold.
template <size_t count, size_t first = 0>
LANEMATH_INLINE void multiply(const float* h, size_t units, const float* weights,
                              Floats (&sums)[count]) {
  constexpr size_t kSpareRegisters = 4;
  constexpr size_t kEnd = count - first <= kRegisters - kSpareRegisters ? count : count / 2;
  for (size_t k = 0; k < units; ++k) {
    const Factor<float> factor = load_factor(h + k);
    LANEMATH_UNROLL
    for (size_t i = first; i < kEnd; ++i) {
      sums[i] = mul_add(factor, load(weights + (k * count + i) * kLanes<float>), sums[i]);
    }
  }
  if constexpr (kEnd < count) {
    multiply<count, kEnd>(h, units, weights, sums);
  }
}

template <class Cell, size_t vectors>
[[gnu::flatten]] void run_vectors(const NarrowRun& given) {
  constexpr size_t kGates = Cell::kGates;
  constexpr size_t kLast = (vectors - 1) * kLanes<float>;
  const NarrowRun run = given;
  const float* bias = run.weights + run.units * vectors * kGates * kLanes<float>;

  for (size_t i = 0; i < run.count; ++i) {
    const Place place = run.places[i];
    const float* input_terms = run.from_input.data + i * run.from_input.stride;
    float* h = run.h.data + place.row * run.h.stride;
    float* c = run.c.data + place.row * run.c.stride;
    float* y = run.y.data + place.step * run.y.outer + place.row * run.y.inner;

    Floats sums[vectors * kGates] = {};
    multiply(h, run.units, run.weights, sums);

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
  if constexpr (vectors < kMostVectors) {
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
  return {.most_units = kMostVectors * kLanes<float>,
          .lstm = run_any_width<Lstm>,
          .gru = run_any_width<Gru>,
          .tanh_rnn = run_any_width<Rnn<tanh_rnn_h>>,
          .relu_rnn = run_any_width<Rnn<relu_rnn_h>>};
}

}  // namespace lanemath
