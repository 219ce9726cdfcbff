// What the stack needs to know about a model, whatever its cell. A model never changes once made.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "dispatch/layers/packed_matrix.h"
#include "dispatch/recurrent/call.h"
#include "dispatch/runtime/memory.h"

namespace lanemath {

class Pass;

// A state that each direction of each layer keeps for each sequence.
struct StateShape {
  size_t width = 0;  // 0 if the cell has no such state

  // The caller's arrays are [layers][directions][batch][width], or else, if they are joined,
  // [layers][batch][directions][width].
  bool arrives_joined = false;
  bool leaves_joined = false;
};

struct StackShape {
  size_t input_size = 0;
  size_t layers = 0;
  size_t directions = 1;
  size_t units = 0;        // of one direction of a layer; threads share these
  size_t output_size = 0;  // of a layer, with its directions side by side
  StateShape h{};
  StateShape c{};
  bool reverse = false;
  bool batch_first = false;
  bool splits_by_direction = false;  // whether two threads do better with a direction each
  bool runs_directly = false;        // whether a plain call needs neither a pass nor a workspace
  size_t one_step_workspace = 0;     // if so, the bytes that a call of one row is still asked for

  // Over all of the model's matrices.
  size_t packed_bytes = 0;
  size_t widest_row_words = 0;
  size_t chunk_rows = SIZE_MAX;

  void include(const PackedMatrix& matrix) {
    packed_bytes += matrix.bytes();
    widest_row_words = std::max(widest_row_words, matrix.row_words());
    chunk_rows = std::min(chunk_rows, matrix.chunk_rows());
  }
};

// The most that a pass has in hand at a time.
struct PassExtent {
  size_t sequences;
  size_t chunk_rows;
  size_t span_rows;
};

// Where a cell finds its working memory.
struct Scratch {
  Arena shared;  // with the threads that work on the same sequences
  Arena own;
};

// A rough guess at a call.
struct Cost {
  double microseconds;  // on one thread
  size_t waits;         // how often threads that share the units would wait for each other
};

class RecurrentModel {
 public:
  virtual ~RecurrentModel() = default;
  RecurrentModel(const RecurrentModel&) = delete;
  RecurrentModel& operator=(const RecurrentModel&) = delete;

  [[nodiscard]] const StackShape& shape() const { return shape_; }

  [[nodiscard]] virtual Cost cost(size_t steps, size_t batch) const = 0;

  // Takes what run_layer() will take from the pass's scratch. It must not shrink as `extent` grows.
  virtual void reserve(const PassExtent& extent, Scratch& scratch) const = 0;

  // Takes the pass's current span through a layer. Every member of the crew calls it.
  virtual void run_layer(Pass& pass, size_t index, Grid<const float> x, Grid<float> y) const = 0;

  // Runs some sequences of a plain call, in a model whose shape says that it can.
  virtual void run_directly(const RecurrentCall& /*call*/, Range /*sequences*/) const {}

 protected:
  RecurrentModel() = default;

  StackShape shape_;
};

}  // namespace lanemath
