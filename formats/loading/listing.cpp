#include "formats/loading/listing.h"

#include "dispatch/runtime/error.h"
#include "formats/loading/rnn/rnn.h"
#include "formats/loading/sru/sru.h"

namespace lanemath {
namespace {

template <class Config>
ModelSummary summary_of(const FoundModel& found, const Config& config) {
  return {.prefix = found.prefix,
          .cell = found.cell,
          .assumed = config.assumed,
          .input_size = config.input_size,
          .hidden_size = config.hidden_size,
          .output_size = config.output_size(),
          .num_layers = config.num_layers,
          .bidirectional = config.bidirectional};
}

ModelSummary summarise(const Catalog& catalog, const FoundModel& found) {
  constexpr const char* kDefaults = R"({"assume_defaults": true})";
  try {
    catalog.weights().require_whole();
    return found.cell == ModelCell::sru
               ? summary_of(found, read_sru(catalog, found, kDefaults).config)
               : summary_of(found, read_rnn(catalog, found, kDefaults).config);
  } catch (const Error& error) {
    if (error.failure() == Failure::io_error || error.failure() == Failure::out_of_memory) {
      throw;  // no fault of the model's
    }
    return {.prefix = found.prefix, .cell = found.cell, .problem = error.what()};
  }
}

}  // namespace

std::vector<ModelSummary> list_models(const WeightSet& weights) {
  const Catalog catalog(weights);
  std::vector<ModelSummary> summaries;
  for (const FoundModel& found : catalog.models()) {
    if (!found.is_layer) {
      summaries.push_back(summarise(catalog, found));
    }
  }
  return summaries;
}

}  // namespace lanemath
