// An SRU model, packed for this CPU. It never changes once made.
#pragma once

#include <optional>
#include <vector>

#include "dispatch/layers/packed_matrix.h"
#include "dispatch/recurrent/sru/parameters.h"
#include "dispatch/runtime/memory.h"

namespace lanemath {

// The units that run one way through time, interleaved as ModelCells wants them.
struct SruDirection {
  PackedMatrix weight;
  Buffer<float> weight_c;
};

struct SruLayer {
  std::optional<NormParameters> norm;
  std::optional<PackedMatrix> projection;
  std::vector<SruDirection> directions;
  size_t term_count;
  float scale_x;
};

struct SruModel {
  SruConfig config;
  std::optional<PackedMatrix> input_to_hidden;
  std::vector<SruLayer> layers;

  // Over all of its matrices.
  size_t packed_bytes = 0;
  size_t widest_row_words = 0;
  size_t widest_projection = 0;
  size_t chunk_rows = SIZE_MAX;

  template <class Visit>
  void for_each_matrix(const Visit& visit) const {
    if (input_to_hidden) {
      visit(*input_to_hidden);
    }
    for (const SruLayer& layer : layers) {
      if (layer.projection) {
        visit(*layer.projection);
      }
      for (const SruDirection& direction : layer.directions) {
        visit(direction.weight);
      }
    }
  }
};

SruModel pack_sru(SruParameters parameters, Precision precision);

}  // namespace lanemath
