// An SRU model, packed for this CPU.
#pragma once

#include <optional>
#include <vector>

#include "dispatch/recurrent/model.h"
#include "dispatch/recurrent/sru/parameters.h"

namespace lanemath {

// The units that run one way through time, interleaved as SruCells wants them.
struct SruDirection {
  PackedMatrix weight;
  Buffer<float> weight_c;
};

struct SruLayer {
  std::optional<PackedMatrix> projection;
  std::vector<SruDirection> directions;
  size_t term_count;
};

class SruModel final : public RecurrentModel {
 public:
  SruModel(SruParameters parameters, Precision precision);

  [[nodiscard]] const SruConfig& config() const { return parameters_.config; }

  // They pack to the same bits again. Their matrices are read from this model.
  [[nodiscard]] const SruParameters& parameters() const { return parameters_; }

  [[nodiscard]] Cost cost(size_t steps, size_t batch) const override;
  void reserve(const PassExtent& extent, Scratch& scratch) const override;
  void run_layer(Pass& pass, size_t index, Grid<const float> x, Grid<float> y) const override;

 private:
  friend class SruLayerRun;

  SruParameters parameters_;
  std::optional<PackedMatrix> input_to_hidden_;
  std::vector<SruLayer> layers_;
  std::vector<const PackedMatrix*> matrices_;
  size_t widest_projection_ = 0;
};

}  // namespace lanemath
