#include "dispatch/recurrent/pass.h"

#include <algorithm>
#include <utility>

namespace lanemath {
namespace {

size_t stride_of(const StateShape& kind) { return round_up(kind.width, kLineFloats); }

}  // namespace

PassExtent extent_of(const StackShape& shape, size_t steps, size_t batch) {
  const size_t sequences = std::min(batch, shape.chunk_rows);
  const size_t chunk_rows = std::min(steps * sequences, shape.chunk_rows);
  // When most sequences have ended, a span should still have the rows to pay for fetching weights.
  constexpr size_t kLeastSpanSteps = 16;
  const size_t span_rows = std::max(chunk_rows, std::min(steps, kLeastSpanSteps) * sequences);
  return {.sequences = sequences,
          .chunk_rows = chunk_rows,
          .span_rows = shape.directions == 2 ? steps * sequences : span_rows};
}

PassMemory take_pass_memory(const StackShape& shape, const PassExtent& extent, Scratch& scratch) {
  const size_t state_rows = shape.layers * shape.directions * extent.sequences;
  const auto take_outputs = [&](bool are_needed) {
    return scratch.shared.take<float>(
        are_needed ? checked_product("the workspace", extent.span_rows, shape.output_size) : 0);
  };
  return {.h = scratch.shared.take<float>(state_rows * stride_of(shape.h)),
          .c = scratch.shared.take<float>(state_rows * stride_of(shape.c)),
          .outputs = {take_outputs(shape.layers > 1), take_outputs(shape.layers > 2)},
          .places = scratch.own.take<Place>(extent.chunk_rows),
          .converted = scratch.own.take<float>(extent.chunk_rows * shape.widest_row_words)};
}

void run_passes(const PassPlan& plan, Range sequences, Member member, Scratch scratch) {
  for (const Range group : Blocks(sequences, even_block(sequences.size(), plan.extent.sequences))) {
    member = Pass(plan, group, member, scratch).run();
    if (group.end < sequences.end) {
      member.wait_or_disband();
    }
    if (member.has_left()) {
      return;
    }
  }
}

Pass::Pass(const PassPlan& plan, Range group, Member member, Scratch scratch)
    : plan_(plan),
      shape_(plan.model.shape()),
      call_(plan.call),
      group_(group),
      member_(member),
      scratch_(scratch),
      memory_(take_pass_memory(shape_, plan.extent, scratch_)),
      chunk_steps_(even_block(std::max<size_t>(call_.steps, 1), shape_.chunk_rows / group.size())),
      has_padding_(find_padding()) {}

Member Pass::run() {
  load_state(call_.h.initial, shape_.h, memory_.h);
  load_state(call_.c.initial, shape_.c, memory_.c);
  hand_over_states();
  const size_t span_steps = shape_.directions == 2 || has_padding_
                                ? std::max<size_t>(plan_.extent.span_rows / group_.size(), 1)
                                : chunk_steps_;
  sweep({0, call_.steps}, span_steps, shape_.reverse, [&](Range span) {
    // Between spans the states are all in shared memory, so one member could go on alone.
    if (std::exchange(has_begun_, false)) {
      member_.wait_or_disband();
    }
    if (!member_.has_left()) {
      span_ = span;
      run_layers();
    }
  });
  if (member_.has_left()) {
    return member_;
  }
  hand_over_states();
  store_state(memory_.h, shape_.h, call_.h.last);
  store_state(memory_.c, shape_.c, call_.c.last);
  return member_;
}

// Members load and store the states by unit. That needs no wait if they also compute by unit.
void Pass::hand_over_states() const {
  if (takes_a_direction_each(shape_, member_.count)) {
    member_.wait_for_team();
  }
}

// This span of this group, in one of the call's arrays.
template <class T>
Grid<T> Pass::in_call(T* array, size_t width) const {
  return grid_of(shape_, call_, array, width, span_.begin, group_.begin);
}

void Pass::run_layers() {
  Grid<const float> x = in_call(call_.x, shape_.input_size);
  for (size_t index = 0; index < shape_.layers; ++index) {
    const Grid<float> y = index + 1 == shape_.layers
                              ? in_call(call_.y, shape_.output_size)
                              : in_buffer(memory_.outputs[index % 2], shape_.output_size);
    plan_.model.run_layer(*this, index, x, y);
    x = read_only(y);
  }
}

Rows<float> Pass::state(float* memory, const StateShape& kind, size_t layer,
                        size_t direction) const {
  const size_t first_row = (layer * shape_.directions + direction) * group_.size();
  return {memory + first_row * stride_of(kind), stride_of(kind)};
}

// Calls visit(sequence, our units of its state, their offset in the caller's array).
template <class Visit>
void Pass::for_each_state_row(float* memory, const StateShape& kind, bool is_joined,
                              const Visit& visit) const {
  const Range units = member_.share_of(kind.width, kLineFloats);
  const size_t directions = shape_.directions;
  for (size_t layer = 0; layer < shape_.layers; ++layer) {
    for (size_t direction = 0; direction < directions; ++direction) {
      const Rows<float> rows = state(memory, kind, layer, direction);
      for (size_t sequence = group_.begin; sequence < group_.end; ++sequence) {
        const size_t place = is_joined ? (layer * call_.batch + sequence) * directions + direction
                                       : (layer * directions + direction) * call_.batch + sequence;
        float* row = rows.data + (sequence - group_.begin) * rows.stride;
        visit(sequence, std::span(row + units.begin, units.size()),
              place * kind.width + units.begin);
      }
    }
  }
}

void Pass::load_state(const float* from, const StateShape& kind, float* memory) const {
  if (kind.width == 0) {
    return;
  }
  const auto load = [&](size_t sequence, std::span<float> units, size_t offset) {
    const bool is_given = from != nullptr && (call_.restart == nullptr || !call_.restart[sequence]);
    float* rest = is_given ? std::copy_n(from + offset, units.size(), units.data()) : units.data();
    std::fill(rest, units.data() + round_up(units.size(), kLineFloats), 0.0F);
  };
  for_each_state_row(memory, kind, kind.arrives_joined, load);
}

void Pass::store_state(float* memory, const StateShape& kind, float* to) const {
  if (to == nullptr) {
    return;
  }
  const auto store = [&](size_t /*sequence*/, std::span<float> units, size_t offset) {
    std::ranges::copy(units, to + offset);
  };
  for_each_state_row(memory, kind, kind.leaves_joined, store);
}

bool Pass::is_padding(size_t step, size_t row) const {
  if (call_.padding != nullptr) {
    const Grid<const uint8_t> padding = in_call(call_.padding, 1);
    return padding.data[step * padding.outer + row * padding.inner] != 0;
  }
  return call_.lengths != nullptr &&
         span_.begin + step >= static_cast<size_t>(call_.lengths[group_.begin + row]);
}

// Lengths are often given even when they are all the same.
bool Pass::find_padding() const {
  const auto is_short = [&](int64_t length) { return std::cmp_less(length, call_.steps); };
  return call_.padding != nullptr ||
         (call_.lengths != nullptr &&
          std::any_of(call_.lengths + group_.begin, call_.lengths + group_.end, is_short));
}

// Takes steps off the end of `left` from which the direction starts, for as long as their rows fit.
Chunk Pass::take_chunk(Range& left, bool backwards) const {
  const size_t most_steps = has_padding_ ? left.size() : std::min(left.size(), chunk_steps_);
  Place* const first = memory_.places;
  Place* const end = first + plan_.extent.chunk_rows;
  Place* next = first;
  uint32_t steps = 0;
  for (; steps < most_steps; ++steps) {
    const size_t step = backwards ? left.end - 1 - steps : left.begin + steps;
    Place* const start = next;
    size_t i = 0;
    for (; i < group_.size(); ++i) {
      const uint32_t row = backwards ? group_.size() - 1 - i : i;
      if (!has_padding_ || !is_padding(step, row)) {
        if (next == end) {
          break;
        }
        *next++ = {steps, row};
      }
    }
    if (i < group_.size()) {
      next = start;
      break;
    }
  }
  if (!backwards) {
    left.begin += steps;
    return {{left.begin - steps, left.begin}, {first, next}, backwards};
  }
  for (Place& place : std::span(first, next)) {
    place.step = steps - 1 - place.step;
  }
  left.end -= steps;
  return {{left.end, left.end + steps}, {first, next}, backwards};
}

std::optional<Rows<const float>> Pass::rows_in_place(const Chunk& chunk,
                                                     Grid<const float> x) const {
  const size_t stride = group_.size() == 1 ? x.outer : x.inner;
  if (chunk.places.size() < chunk.steps.size() * group_.size() ||
      (chunk.steps.size() > 1 && x.outer != group_.size() * stride)) {
    return std::nullopt;
  }
  return Rows<const float>{offset(x, chunk.steps.begin, 0).data, stride};
}

const float* Pass::convert(const PackedMatrix& matrix, const Chunk& chunk,
                           Grid<const float> x) const {
  x = offset(x, chunk.steps.begin, 0);
  return matrix.convert(
      chunk.places.size(), [&](size_t i) { return row_at(x, chunk.places[i]); }, memory_.converted);
}

void Pass::zero_padding(const Chunk& chunk, Grid<float> y, Range columns) const {
  if (chunk.places.size() == chunk.steps.size() * group_.size()) {
    return;
  }
  for (size_t step = chunk.steps.begin; step < chunk.steps.end; ++step) {
    for (size_t row = 0; row < group_.size(); ++row) {
      if (is_padding(step, row)) {
        std::fill_n(y.data + step * y.outer + row * y.inner + columns.begin, columns.size(), 0.0F);
      }
    }
  }
}

}  // namespace lanemath
