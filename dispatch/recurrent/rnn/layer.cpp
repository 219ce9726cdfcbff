// The input's products do not depend on the state, so those of a whole chunk are one matrix
// product. R's have to be taken step by step. Both are cut into blocks of units, and each block's
// gates follow its products at once.
//
// A step reads h where the step before wrote it, in the layer's output. So nothing that one thread
// reads is overwritten by another, and threads that share the units wait only once in a step.
#include <algorithm>
#include <utility>

#include "dispatch/recurrent/pass.h"
#include "dispatch/recurrent/rnn/model.h"
#include "dispatch/runtime/caches.h"
#include "dispatch/runtime/resolver.h"

namespace lanemath {

// One member's work on one direction of one layer, for the pass's current span.
class RnnDirectionRun {
 public:
  struct Memory {
    float* halfway;        // h before its projection, or after its reset; for both directions
    const float** latest;  // where each sequence's h is
    StepRow* arrays;       // of this step's sequences
    float* converted_h;    // likewise
    float* remainders;     // of the chunk's converted inputs
    bool* has_remainder;   // likewise
    float* input_terms;    // of the chunk
    float* state_terms;    // of one block, in this step
  };

  static Memory take_memory(const RnnModel& model, const PassExtent& extent, Scratch& scratch) {
    const RnnDirection& first = model.directions_[0];
    const StackShape& shape = model.shape();
    const size_t sequences = extent.sequences;
    const size_t halfway_rows = first.candidate || first.projection ? sequences : 0;
    const size_t remainder_rows = model.has_remainders_ ? extent.chunk_rows : 0;
    Arena& own = scratch.own;
    return {.halfway = scratch.shared.take<float>(shape.directions * halfway_rows *
                                                  odd_lines(shape.units)),
            .latest = own.take<const float*>(sequences),
            .arrays = own.take<StepRow>(sequences),
            .converted_h = own.take<float>(sequences * shape.widest_row_words),
            .remainders = own.take<float>(remainder_rows * shape.widest_row_words),
            .has_remainder = own.take<bool>(remainder_rows),
            .input_terms = own.take<float>(extent.chunk_rows * odd_lines(first.input->columns())),
            .state_terms = own.take<float>(sequences * kBlockStride)};
  }

  RnnDirectionRun(const RnnModel& model, size_t layer, size_t direction, const Pass& pass,
                  Member member, Scratch scratch)
      : model_(model),
        config_(model.config()),
        weights_(model.directions_[layer * config_.directions() + direction]),
        direction_(direction),
        refines_inputs_(layer == 0 && weights_.input->has_remainders()),
        pass_(pass),
        member_(member),
        memory_(take_memory(model, pass.extent(), scratch)),
        h_(pass.h(layer, direction)),
        c_(pass.c(layer, direction)),
        units_(member.share_of(config_.hidden_size, kBandUnits)),
        outputs_(member.share_of(config_.h_size(), kBandUnits)),
        block_units_for_one_row_(block_units_for_one_row(*weights_.state, units_)),
        reverse_sweep_(pass.reverse_sweep()) {}

  void run(Grid<const float> x, Grid<float> y) {
    y = offset(y, 0, direction_ * config_.h_size());
    for (size_t row = 0; row < pass_.sequences(); ++row) {
      memory_.latest[row] = h_.data + row * h_.stride;
    }
    const bool is_narrow =
        model_.run_narrow_ != nullptr && member_.count == 1 &&
        (pass_.sequences() <= kMostNarrowSequences || config_.hidden_size <= kBandUnits);
    pass_.for_each_chunk(direction_, [&](const Chunk& chunk) {
      pass_.zero_padding(chunk, y, outputs_);
      if (is_narrow) {
        run_narrow(chunk, x, offset(y, chunk.steps.begin, 0));
      } else {
        convert_inputs(chunk, x);
        run_steps(chunk.places, offset(y, chunk.steps.begin, 0));
      }
    });
    keep_latest_h();
  }

 private:
  // The tiles of every level divide such a block evenly, whatever the number of gates.
  static constexpr size_t kBlockUnits = 3 * kBandUnits;
  static constexpr size_t kMostGates = 4;
  static constexpr size_t kBlockStride = odd_lines((kBlockUnits + kBandUnits) * kMostGates);

  // A narrow kernel takes one sequence at a time. More of them do better as a matrix product,
  // unless their units are a single band, when listing their rows would take as long as the
  // product.
  static constexpr size_t kMostNarrowSequences = 3;

  static Range columns_of(Range units, size_t gates) {
    return {units.begin * gates, round_up(units.end * gates, kBandUnits)};
  }

  // A lone block has no order to reverse, so one that overflows L1 is cut in two.
  static size_t block_units_for_one_row(const PackedMatrix& state, Range units) {
    const bool is_lone = units.size() <= kBlockUnits + kBandUnits;
    const bool overflows = state.weight_words() * sizeof(float) > cache_sizes().l1;
    return is_lone && overflows ? 2 * kBandUnits : kBlockUnits;
  }

  // Hidden states survive int8, but a model's own input may have features of very different sizes.
  void convert_inputs(const Chunk& chunk, Grid<const float> x) {
    const PackedMatrix& input = *weights_.input;
    input_rows_ = chunk.places.size();
    converted_x_ = pass_.convert(input, chunk, x);
    x = offset(x, chunk.steps.begin, 0);
    for (size_t i = 0; refines_inputs_ && i < input_rows_; ++i) {
      const size_t start = i * input.row_words();
      memory_.has_remainder[i] = input.convert_remainder(
          row_at(x, chunk.places[i]), converted_x_ + start, memory_.remainders + start);
    }
  }

  void multiply_inputs(Range block, Rows<float> terms) const {
    const PackedMatrix& input = *weights_.input;
    const Range columns = columns_of(block, config_.gates());
    input.multiply(converted_x_, input_rows_, columns, terms);

    const bool* flags = memory_.has_remainder;
    for (size_t end = 0; refines_inputs_ && end < input_rows_;) {
      const size_t first = std::find(flags + end, flags + input_rows_, true) - flags;
      end = std::find(flags + first, flags + input_rows_, false) - flags;
      if (first < end) {
        input.multiply(memory_.remainders + first * input.row_words(), end - first, columns,
                       {terms.data + first * terms.stride, terms.stride}, PackedMatrix::Plus::out);
      }
    }
  }

  void run_narrow(const Chunk& chunk, Grid<const float> x, Grid<float> y) {
    const PackedMatrix& input = *weights_.input;
    const Rows<float> terms{memory_.input_terms, odd_lines(input.columns())};
    // A single band reads each input once or twice, so a copy would take as long as its product.
    const bool spares_copy =
        input.precision() == Precision::f32 && config_.hidden_size <= kBandUnits;
    const auto in_place = spares_copy ? pass_.rows_in_place(chunk, x) : std::nullopt;
    if (in_place) {
      input.multiply(*in_place, chunk.places.size(), {0, input.columns()}, terms);
    } else {
      convert_inputs(chunk, x);
      multiply_inputs(units_, terms);
    }
    model_.run_narrow_({.places = chunk.places.data(),
                        .count = chunk.places.size(),
                        .units = config_.hidden_size,
                        .from_input = {terms.data, terms.stride},
                        .has_terms_reversed = in_place && chunk.backwards,
                        .weights = weights_.narrow_state.data(),
                        .h = h_,
                        .c = c_,
                        .y = y});
  }

  void run_steps(std::span<const Place> places, Grid<float> y) {
    for (step_ = {0, 0}; step_.end < places.size();) {
      step_.begin = step_.end;
      const uint32_t t = places[step_.begin].step;
      for (; step_.end < places.size() && places[step_.end].step == t; ++step_.end) {
        const Place place = places[step_.end];
        memory_.arrays[step_.end - step_.begin] = {.h_before = memory_.latest[place.row],
                                                   .h = row_at(y, place),
                                                   .c = c_.data + place.row * c_.stride};
        memory_.latest[place.row] = row_at(y, place);
      }
      if (weights_.candidate || weights_.projection) {
        run_step_in_halves(places.subspan(step_.begin, step_.size()), y);
      } else {
        multiply_and_gate();
      }
      reverse_sweep_ = !reverse_sweep_;
    }
  }

  void multiply_and_gate() const {
    const PackedMatrix& state = *weights_.state;
    const size_t gates = config_.gates() - (weights_.candidate ? 1 : 0);
    const auto plus =
        config_.cell == RnnCell::gru ? PackedMatrix::Plus::bias : PackedMatrix::Plus::nothing;
    const float* h = gather(state, [&](size_t i) { return memory_.arrays[i].h_before; });
    for_each_block(units_, [&](Range block) {
      if (step_.begin == 0) {
        multiply_inputs(block, input_terms(block));
      }
      state.multiply(h, step_.size(), columns_of(block, gates), state_terms(), plus);
      model_.gates_(gate_step(block));
    });
  }

  // The gates write an h that is only halfway there, and a second product takes it on.
  void run_step_in_halves(std::span<const Place> places, Grid<float> y) const {
    const size_t stride = odd_lines(config_.hidden_size);
    float* halfway = memory_.halfway + direction_ * pass_.sequences() * stride;
    for (size_t i = 0; i < places.size(); ++i) {
      memory_.arrays[i].h = halfway + i * stride;
    }
    multiply_and_gate();
    for (size_t i = 0; i < places.size(); ++i) {
      memory_.arrays[i].h = row_at(y, places[i]);
    }

    const PackedMatrix& matrix = weights_.candidate ? *weights_.candidate : *weights_.projection;
    const float* h = gather(matrix, [&](size_t i) { return halfway + i * stride; });
    const Rows<float> terms = state_terms();
    for_each_block(outputs_, [&](Range block) {
      matrix.multiply(h, places.size(), block, terms, PackedMatrix::Plus::nothing);
      if (weights_.candidate) {
        kernels<RnnKernels>.finish_reset_gru(gate_step(block));
        return;
      }
      for (size_t i = 0; i < places.size(); ++i) {
        std::copy_n(terms.data + i * terms.stride, block.size(), memory_.arrays[i].h + block.begin);
      }
    });
  }

  // Each step starts with the part of R that the one before left in the cache, unless it has so
  // many rows that the tiles fetch ahead in time, which they do forwards.
  template <class Visit>
  void for_each_block(Range units, const Visit& visit) const {
    // A last band alone has too few sums to keep the multipliers busy, so it joins its neighbour.
    const size_t cut = units.size() > kBandUnits ? units.end - kBandUnits : units.end;
    const bool reversed = reverse_sweep_ && step_.size() < kTileRowsMultiple;
    const size_t block_units = step_.size() == 1 ? block_units_for_one_row_ : kBlockUnits;
    sweep({units.begin, cut}, block_units, reversed, [&](Range block) {
      visit(Range{block.begin, block.end == cut ? units.end : block.end});
    });
  }

  // Waits until every member has written its part of this step's rows, and converts them.
  template <class Row>
  const float* gather(const PackedMatrix& matrix, const Row& row) const {
    member_.wait_for_team();
    return matrix.convert(step_.size(), row, memory_.converted_h);
  }

  // The layer's output may be overwritten before the next span comes.
  void keep_latest_h() const {
    member_.wait_for_team();
    for (size_t row = 0; row < pass_.sequences(); ++row) {
      float* kept = h_.data + row * h_.stride;
      if (memory_.latest[row] != kept) {
        std::copy_n(memory_.latest[row] + outputs_.begin, outputs_.size(), kept + outputs_.begin);
      }
    }
  }

  // A block's terms from this step on.
  [[nodiscard]] Rows<float> input_terms(Range block) const {
    const size_t stride = odd_lines(weights_.input->columns());
    // Terms that are used at once can all take the same place, and so stay in the cache.
    if (step_.size() == input_rows_ && !weights_.candidate) {
      return {memory_.input_terms, std::min(stride, kBlockStride)};
    }
    return {memory_.input_terms + step_.begin * stride + block.begin * config_.gates(), stride};
  }

  [[nodiscard]] Rows<float> state_terms() const { return {memory_.state_terms, kBlockStride}; }

  [[nodiscard]] GateStep gate_step(Range block) const {
    return {.rows = step_.size(),
            .first_unit = block.begin,
            .units = block.size(),
            .arrays = memory_.arrays,
            .from_input = input_terms(block),
            .from_state = {memory_.state_terms, kBlockStride},
            .peepholes = weights_.peepholes.data()};
  }

  const RnnModel& model_;
  const RnnConfig& config_;
  const RnnDirection& weights_;
  const size_t direction_;
  const bool refines_inputs_;
  const Pass& pass_;
  const Member member_;
  const Memory memory_;
  const Rows<float> h_;
  const Rows<float> c_;
  const Range units_;    // ours
  const Range outputs_;  // likewise; they differ from the units only after a projection
  const size_t block_units_for_one_row_;
  bool reverse_sweep_;

  const float* converted_x_ = nullptr;
  size_t input_rows_ = 0;  // in the chunk
  Range step_{};           // those of them that belong to the current step
};

void RnnModel::reserve(const PassExtent& extent, Scratch& scratch) const {
  RnnDirectionRun::take_memory(*this, extent, scratch);
}

template <class States>
void RnnModel::run_tiny(size_t layer, size_t steps, size_t sequences, Grid<const float> x,
                        Grid<float> y, size_t state_stride, const States& states) const {
  const RnnDirection* weights = &directions_[layer * shape_.directions];
  const auto direction = [&](size_t d) {
    const auto [h, c] = states(d);
    return TinyDirection{.input_weights = weights[d].tiny_input.data(),
                         .state_weights = weights[d].narrow_state.data(),
                         .h = h,
                         .c = c,
                         .backwards = shape_.reverse || d == 1};
  };
  run_tiny_({.steps = steps,
             .sequences = sequences,
             .inputs = weights->input->inputs(),
             .units = shape_.units,
             .directions = shape_.directions,
             .state_stride = state_stride,
             .x = x,
             .y = y,
             .direction = {direction(0), direction(shape_.directions - 1)}});
}

void RnnModel::run_directly(const RecurrentCall& call, Range sequences) const {
  const auto states = [&](size_t direction) {
    const size_t start = (direction * call.batch + sequences.begin) * shape_.units;
    const auto from_start = [=](CarriedState state) {
      return TinyState{state.initial == nullptr ? nullptr : state.initial + start,
                       state.last == nullptr ? nullptr : state.last + start};
    };
    return std::pair{from_start(call.h), from_start(call.c)};
  };
  run_tiny(0, call.steps, sequences.size(),
           grid_of(shape_, call, call.x, shape_.input_size, 0, sequences.begin),
           grid_of(shape_, call, call.y, shape_.output_size, 0, sequences.begin), shape_.units,
           states);
}

void RnnModel::run_layer(Pass& pass, size_t index, Grid<const float> x, Grid<float> y) const {
  pass.begin_stage();
  if (pass.member().count == 1 && !pass.has_padding() && is_tiny(index)) {
    run_tiny(index, pass.span_steps(), pass.sequences(), x, y, pass.h(index, 0).stride,
             [&](size_t direction) {
               float* h = pass.h(index, direction).data;
               float* c = pass.c(index, direction).data;
               return std::pair{TinyState{h, h}, TinyState{c, c}};
             });
    return;
  }
  pass.for_each_direction([&](size_t direction, Member member) {
    RnnDirectionRun(*this, index, direction, pass, member, pass.scratch()).run(x, y);
  });
}

}  // namespace lanemath
