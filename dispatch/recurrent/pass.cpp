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
  return {.sequences = sequences,
          .chunk_rows = chunk_rows,
          .span_rows = shape.directions == 2 ? steps * sequences : chunk_rows};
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
      chunk_steps_(even_block(std::max<size_t>(call_.steps, 1), shape_.chunk_rows / group.size())) {
}

Member Pass::run() {
  load_state(call_.h.initial, shape_.h, memory_.h);
  load_state(call_.c.initial, shape_.c, memory_.c);
  hand_over_states();
  const size_t span_steps =
      shape_.directions == 2 ? std::max<size_t>(call_.steps, 1) : chunk_steps_;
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
  const size_t next_step = shape_.batch_first ? width : call_.batch * width;
  const size_t next_row = shape_.batch_first ? call_.steps * width : width;
  return {array + span_.begin * next_step + group_.begin * next_row, next_step, next_row};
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

std::span<const Place> Pass::list_places(Range steps, bool backwards) const {
  Place* next = memory_.places;
  for (uint32_t i = 0; i < steps.size(); ++i) {
    const uint32_t step = backwards ? steps.size() - 1 - i : i;
    for (uint32_t row = 0; row < group_.size(); ++row) {
      if (!is_padding(steps.begin + step, row)) {
        *next++ = {step, row};
      }
    }
  }
  return {memory_.places, next};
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
