// What each recurrent model in a set would load as, without reading its matrices.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/loading/catalog.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// As in lanemath_model_info.
struct ModelSummary {
  std::string prefix;
  ModelCell cell = ModelCell::any;
  std::string problem{};  // empty if it loads
  std::string assumed = "{}";
  std::size_t input_size = 0;
  std::size_t hidden_size = 0;
  std::size_t output_size = 0;
  std::size_t num_layers = 0;
  bool bidirectional = false;
};

std::vector<ModelSummary> list_models(const WeightSet& weights);

}  // namespace lanemath
