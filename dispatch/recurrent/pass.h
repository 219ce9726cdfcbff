// Takes some of a call's sequences through every layer of a model, whatever its cell.
//
// The work is cut three ways:
// - A group of sequences goes through the whole model before the next group starts.
// - A span of steps goes through every layer before the next span starts. That bounds the memory
//   between layers, except in a bidirectional model, whose span has to be all of the steps.
// - A chunk of a span's rows stays in L2 while a layer's weights pass over it. Padding is left out
//   of it, so a chunk of mostly finished sequences covers more steps.
//
// Each product is summed in the same order however it is cut, so the cuts never change a bit.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "dispatch/recurrent/call.h"
#include "dispatch/recurrent/model.h"
#include "dispatch/runtime/grids.h"
#include "dispatch/runtime/sweep.h"
#include "dispatch/runtime/team.h"
#include "kernels/recurrent/place.h"

namespace lanemath {

PassExtent extent_of(const StackShape& shape, size_t steps, size_t batch);

inline bool takes_a_direction_each(const StackShape& shape, size_t members) {
  return shape.splits_by_direction && members == 2;
}

// One of a call's arrays by (step, sequence), from some step of some sequence on.
template <class T>
Grid<T> grid_of(const StackShape& shape, const RecurrentCall& call, T* array, size_t width,
                size_t step, size_t sequence) {
  const size_t next_step = shape.batch_first ? width : call.batch * width;
  const size_t next_row = shape.batch_first ? call.steps * width : width;
  return {array + step * next_step + sequence * next_row, next_step, next_row};
}

struct PassMemory {
  float* h;
  float* c;
  std::array<float*, 2> outputs;  // of one layer and of the next, in turn
  Place* places;
  float* converted;
};

PassMemory take_pass_memory(const StackShape& shape, const PassExtent& extent, Scratch& scratch);

struct PassPlan {
  const RecurrentModel& model;
  const RecurrentCall& call;
  PassExtent extent;
  bool reverse_sweep;  // whether to start from the last of a layer's units
};

// Every member of a crew calls this with the same sequences.
void run_passes(const PassPlan& plan, Range sequences, Member member, Scratch scratch);

// The rows of some steps that are not padding, in the order in which they are run. Backwards is the
// exact reverse of forwards.
struct Chunk {
  Range steps;  // within the span; the places count from its start
  std::span<const Place> places;
  bool backwards;
};

template <class T>
T* row_at(Grid<T> grid, Place place) {
  return grid.data + place.step * grid.outer + place.row * grid.inner;
}

// One member's work on one group of sequences. Its grids are indexed by (step of the span, row).
class Pass {
 public:
  Pass(const PassPlan& plan, Range group, Member member, Scratch scratch);

  // Returns our place in the crew afterwards, since it may have disbanded.
  Member run();

  // The rest is for the cells.

  [[nodiscard]] Member member() const { return member_; }
  [[nodiscard]] size_t sequences() const { return group_.size(); }
  [[nodiscard]] size_t span_steps() const { return span_.size(); }
  [[nodiscard]] bool has_padding() const { return has_padding_; }
  [[nodiscard]] bool reverse_sweep() const { return plan_.reverse_sweep; }
  [[nodiscard]] const PassExtent& extent() const { return plan_.extent; }
  [[nodiscard]] Scratch scratch() const { return scratch_; }

  // The span in a buffer that holds nothing else.
  [[nodiscard]] Grid<float> in_buffer(float* buffer, size_t width) const {
    return {buffer, group_.size() * width, width};
  }

  // The states of one direction of a layer. Their rows are padded to whole cache lines.
  [[nodiscard]] Rows<float> h(size_t layer, size_t direction) const {
    return state(memory_.h, shape_.h, layer, direction);
  }
  [[nodiscard]] Rows<float> c(size_t layer, size_t direction) const {
    return state(memory_.c, shape_.c, layer, direction);
  }

  // A stage reads what all the members wrote in the one before, and reuses what they read there.
  void begin_stage() {
    if (has_begun_) {
      member_.wait_for_team();
    }
    has_begun_ = true;
  }

  // Calls run(direction, member) for the directions that we work on, with our place among the
  // threads that share that direction.
  template <class Run>
  void for_each_direction(const Run& run) const {
    if (takes_a_direction_each(shape_, member_.count)) {
      run(member_.index, Member{});
      return;
    }
    for (size_t direction = 0; direction < shape_.directions; ++direction) {
      run(direction, member_);
    }
  }

  // Calls visit(chunk) through the span, in the order in which `direction` runs.
  template <class Visit>
  void for_each_chunk(size_t direction, const Visit& visit) const {
    const bool backwards = shape_.reverse || direction == 1;
    for (Range left{0, span_.size()}; left.size() > 0;) {
      const Chunk chunk = take_chunk(left, backwards);
      visit(chunk);
    }
  }

  // The chunk's rows of x in the order of their steps, if they are evenly spaced as they lie.
  [[nodiscard]] std::optional<Rows<const float>> rows_in_place(const Chunk& chunk,
                                                               Grid<const float> x) const;

  // Converts the chunk's rows of x for a matrix. They last until the next chunk is converted.
  const float* convert(const PackedMatrix& matrix, const Chunk& chunk, Grid<const float> x) const;

  // Sets some columns of y to zero wherever the chunk has padding.
  void zero_padding(const Chunk& chunk, Grid<float> y, Range columns) const;

 private:
  template <class T>
  Grid<T> in_call(T* array, size_t width) const;
  [[nodiscard]] Rows<float> state(float* memory, const StateShape& kind, size_t layer,
                                  size_t direction) const;
  template <class Visit>
  void for_each_state_row(float* memory, const StateShape& kind, bool is_joined,
                          const Visit& visit) const;
  void load_state(const float* from, const StateShape& kind, float* memory) const;
  void store_state(float* memory, const StateShape& kind, float* to) const;
  void hand_over_states() const;
  void run_layers();
  [[nodiscard]] bool is_padding(size_t step, size_t row) const;
  [[nodiscard]] bool find_padding() const;
  [[nodiscard]] Chunk take_chunk(Range& left, bool backwards) const;

  const PassPlan& plan_;
  const StackShape& shape_;
  const RecurrentCall& call_;
  const Range group_;
  Member member_;
  Scratch scratch_;  // what is left for the cell
  const PassMemory memory_;
  const size_t chunk_steps_;  // without padding
  const bool has_padding_;
  Range span_{};
  bool has_begun_ = false;
};

}  // namespace lanemath
