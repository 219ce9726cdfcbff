#include "kernels/recurrent/tiny.h"

#include "kernels/loops/fold.h"
#include "kernels/recurrent/narrow.h"
#include "kernels/recurrent/narrow_step.h"
#include "kernels/simd/shuffle.h"

namespace lanemath {
namespace {

using namespace LANEMATH_LEVEL;

struct TermsInRegisters {
  const Floats* input_sums;
  const Floats* state_sums;

  LANEMATH_INLINE Floats from_input(size_t gate) const { return input_sums[gate]; }
  LANEMATH_INLINE Floats from_state(size_t gate) const { return state_sums[gate]; }
};

// Has `rows` rows of `vectors` vectors of units, and each vector holds `abreast` sequences.
template <class Cell, size_t vectors, size_t rows, size_t abreast = 1>
class Tile {
 public:
  static constexpr size_t kSequences = rows * abreast;

  // Past the layer's last sequence, a tile repeats that one.
  [[gnu::flatten, gnu::noinline]] static void run(const TinyLayer& layer, size_t first) {
    const Tile tile(layer, first);
    States states[2];
    for_each_state(layer, states,
                   [&](TinyState given, State& state) { tile.load_state(given.initial, state); });
    for (size_t t = 0; t < layer.steps; ++t) {
      for (size_t d = 0; d < opaque(layer.directions); ++d) {  // or it is unrolled
        tile.step(d, layer.direction[d].backwards ? layer.steps - 1 - t : t, states[d]);
      }
    }
    for_each_state(layer, states,
                   [&](TinyState given, State& state) { tile.store_state(state, given.last); });
  }

 private:
  static constexpr size_t kGates = Cell::kGates;
  static constexpr bool kHasC = kGates == kLstmGates;
  static constexpr size_t kSums = vectors * kGates;
  static constexpr size_t kWidth = kLanes<float> / abreast;

  using State = float[rows][vectors * kLanes<float>];
  struct alignas(kVectorBytes) States {
    State h;
    State c;
  };

  Tile(const TinyLayer& layer, size_t first)
      : layer_(layer), last_units_(layer.units - (vectors - 1) * kLanes<float>) {
    LANEMATH_UNROLL
    for (size_t i = 0; i < kSequences; ++i) {
      sequence_[i] = min(first + i, layer.sequences - 1);
    }
  }

  // Each sequence of a row gets its own value_of(place in the row) in all of its lanes.
  template <class ValueOf>
  LANEMATH_INLINE static auto spread(ValueOf value_of) {
    if constexpr (abreast == 1) {
      return load_factor(value_of(0));
    } else {
      Floats v = broadcast(*value_of(0));
      LANEMATH_UNROLL
      for (size_t p = 1; p < abreast; ++p) {
        v = lane_indices<Ints>() < static_cast<int32_t>(p * kWidth) ? v : broadcast(*value_of(p));
      }
      return v;
    }
  }

  [[nodiscard]] LANEMATH_INLINE bool is_whole(size_t vector) const {
    return abreast == 1 && (vector + 1 < vectors || last_units_ == kLanes<float>);
  }

  // These two move one vector of a row, from or to an array that has a row for each sequence.
  [[nodiscard]] LANEMATH_INLINE Floats load_units(Rows<const float> from, size_t row,
                                                  size_t vector) const {
    Floats v{};
    LANEMATH_UNROLL
    for (size_t p = 0; p < abreast; ++p) {
      const float* units =
          from.data + sequence_[row * abreast + p] * from.stride + vector * kLanes<float>;
      const Floats own = is_whole(vector) ? load(units) : load_first(units, last_units_);
      v = p == 0 ? own : splice(v, rotate_lanes(own, kLanes<float> - p * kWidth), p * kWidth);
    }
    return v;
  }

  LANEMATH_INLINE void store_units(Floats v, Rows<float> to, size_t row, size_t vector) const {
    LANEMATH_UNROLL
    for (size_t p = 0; p < abreast; ++p) {
      float* units = to.data + sequence_[row * abreast + p] * to.stride + vector * kLanes<float>;
      if (is_whole(vector)) {
        store(v, units);
      } else {
        store_first(p == 0 ? v : rotate_lanes(v, p * kWidth), units, last_units_);
      }
    }
  }

  template <class Visit>
  LANEMATH_INLINE static void for_each_vector_of_units(Visit visit) {
    LANEMATH_UNROLL
    for (size_t i = 0; i < rows * vectors; ++i) {
      visit(i / vectors, i % vectors);
    }
  }

  // One loop, since a copy of its body for each state would be most of a tile's code.
  template <class Visit>
  LANEMATH_INLINE static void for_each_state(const TinyLayer& layer, States* states, Visit visit) {
    for (size_t i = 0; i < opaque(layer.directions * (kHasC ? 2 : 1)); ++i) {
      const size_t d = kHasC ? i / 2 : i;
      const bool is_c = kHasC && i % 2 == 1;
      visit(is_c ? layer.direction[d].c : layer.direction[d].h, is_c ? states[d].c : states[d].h);
    }
  }

  LANEMATH_INLINE void load_state(const float* from, State& state) const {
    for_each_vector_of_units([&](size_t r, size_t v) {
      store(from == nullptr ? Floats{} : load_units({from, layer_.state_stride}, r, v),
            &state[r][v * kLanes<float>]);
    });
  }

  LANEMATH_INLINE void store_state(const State& state, float* to) const {
    if (to != nullptr) {
      for_each_vector_of_units([&](size_t r, size_t v) {
        store_units(load(&state[r][v * kLanes<float>]), {to, layer_.state_stride}, r, v);
      });
    }
  }

  LANEMATH_INLINE void step(size_t d, size_t time, States& states) const {
    const TinyDirection& direction = layer_.direction[d];
    const float* x = layer_.x.data + time * layer_.x.outer;
    const size_t x_stride = layer_.x.inner;
    Floats from_input[rows][kSums] = {};
    const auto x_at = [&](size_t r, size_t k) {
      return spread([&](size_t p) { return x + sequence_[r * abreast + p] * x_stride + k; });
    };
    multiply_narrow_rows(x_at, layer_.inputs, direction.input_weights, from_input);
    const float* input_bias = direction.input_weights + layer_.inputs * kSums * kLanes<float>;
    LANEMATH_UNROLL
    for (size_t i = 0; i < rows * kSums; ++i) {
      from_input[i / kSums][i % kSums] += load(input_bias + i % kSums * kLanes<float>);
    }

    Floats from_state[rows][kSums] = {};
    const auto h_at = [&](size_t r, size_t k) {
      return spread([&](size_t p) { return &states.h[r][p * kWidth + k]; });
    };
    multiply_narrow_rows(h_at, layer_.units, direction.state_weights, from_state);
    const float* state_bias = direction.state_weights + layer_.units * kSums * kLanes<float>;

    const Rows<float> y{layer_.y.data + time * layer_.y.outer + d * layer_.units, layer_.y.inner};
    for_each_vector_of_units([&](size_t r, size_t v) {
      const size_t sum = v * kGates;
      if constexpr (kGates == kGruGates) {
        from_state[r][sum + kNewGate] += load(state_bias + (sum + kNewGate) * kLanes<float>);
      }
      float* h = &states.h[r][v * kLanes<float>];
      const Floats next = Cell::next_h(TermsInRegisters{&from_input[r][sum], &from_state[r][sum]},
                                       h, &states.c[r][v * kLanes<float>]);
      store(next, h);
      store_units(next, y, r, v);
    });
  }

  const TinyLayer& layer_;
  size_t last_units_;  // in the last vector
  size_t sequence_[kSequences];
};

// A lone sequence waits for its gates. More of them hide that wait, and share the weights' loads.
template <class Many, class Few, class One>
void run_tiles(const TinyLayer& layer) {
  size_t first = 0;
  for (; first + Few::kSequences < layer.sequences; first += Many::kSequences) {
    Many::run(layer, first);
  }
  if (first + 1 < layer.sequences) {
    Few::run(layer, first);
  } else if (first < layer.sequences) {
    One::run(layer, first);
  }
}

template <class Cell, size_t vectors = 1, size_t abreast = kLanes<float> / kLeastNarrowPeriod>
void run_any_width(const TinyLayer& layer) {
  using One = Tile<Cell, vectors, 1>;
  if constexpr (abreast > 1) {
    if (layer.units * abreast > kLanes<float>) {
      run_any_width<Cell, 1, abreast / 2>(layer);
    } else {
      run_tiles<Tile<Cell, 1, 2, abreast>, Tile<Cell, 1, 1, abreast>, One>(layer);
    }
  } else if (layer.units <= vectors * kLanes<float>) {
    // A row takes registers for its sums and its input, and one is left for a weight.
    constexpr size_t kFit = (kRegisters - 1) / (vectors * Cell::kGates + 1);
    constexpr auto kEnoughToHideWaits = min<size_t>(4, kRegisters / 4 / vectors);
    constexpr auto kRows = max<size_t>(min(kFit, kEnoughToHideWaits), 1);
    run_tiles<Tile<Cell, vectors, kRows>, Tile<Cell, vectors, min<size_t>(kRows, 2)>, One>(layer);
  } else if constexpr (vectors < kMostNarrowVectors) {
    run_any_width<Cell, vectors + 1, 1>(layer);
  }
}

}  // namespace

template <>
TinyRnnKernels table<TinyRnnKernels, kLevel>(Extensions /*unused*/) {
  return {.lstm = run_any_width<LstmCell>,
          .gru = run_any_width<GruCell>,
          .tanh_rnn = run_any_width<PlainCell<tanh_rnn_h>>,
          .relu_rnn = run_any_width<PlainCell<relu_rnn_h>>};
}

}  // namespace lanemath
