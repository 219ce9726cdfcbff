// An LSTM, GRU or RNN, packed for this CPU.
#pragma once

#include <optional>
#include <vector>

#include "dispatch/recurrent/model.h"
#include "dispatch/recurrent/rnn/parameters.h"
#include "kernels/recurrent/narrow.h"
#include "kernels/recurrent/rnn.h"
#include "kernels/recurrent/tiny.h"

namespace lanemath {

// One direction of one layer. The gates' columns lie in bands, as GateStep wants them.
struct RnnDirection {
  std::optional<PackedMatrix> input;       // W, with every bias that can join it
  std::optional<PackedMatrix> state;       // R
  std::optional<PackedMatrix> candidate;   // R's third gate, in a GRU that resets h first
  std::optional<PackedMatrix> projection;  // an LSTM's weight_hr
  std::vector<float> peepholes;
  Buffer<float> narrow_state;  // R once more, in a layer that a narrow kernel can run
  Buffer<float> tiny_input;    // W likewise, if a tiny kernel can run it too
};

class RnnModel final : public RecurrentModel {
 public:
  RnnModel(RnnParameters parameters, Precision precision);

  [[nodiscard]] const RnnConfig& config() const { return parameters_.config; }

  // They pack to the same bits again. Their matrices are read from this model.
  [[nodiscard]] const RnnParameters& parameters() const { return parameters_; }

  [[nodiscard]] Cost cost(size_t steps, size_t batch) const override;
  void reserve(const PassExtent& extent, Scratch& scratch) const override;
  void run_layer(Pass& pass, size_t index, Grid<const float> x, Grid<float> y) const override;
  void run_directly(const RecurrentCall& call, Range sequences) const override;

 private:
  friend class RnnDirectionRun;

  [[nodiscard]] bool is_tiny(size_t layer) const;

  // `states` gives a direction's h and c.
  template <class States>
  void run_tiny(size_t layer, size_t steps, size_t sequences, Grid<const float> x, Grid<float> y,
                size_t state_stride, const States& states) const;

  RnnParameters parameters_;
  std::vector<RnnDirection> directions_;  // at layer * config().directions() + direction
  bool has_remainders_ = false;           // in either direction of the first layer
  RnnKernels::Gates gates_;
  NarrowRnnKernels::Run run_narrow_;  // null if the layers are too wide, or of an unusual kind
  TinyRnnKernels::Run run_tiny_;
};

}  // namespace lanemath
