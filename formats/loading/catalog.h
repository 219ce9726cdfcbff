// The recurrent models in a set of weights, found by their keys or nodes, and the metadata meant
// for each.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dispatch/recurrent/rnn/parameters.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// Numbered as the public constants are. `any` is one of the three after it.
enum class ModelCell { any, lstm, gru, rnn, sru };

const char* name_of(ModelCell cell);

struct FoundModel {
  std::string prefix;
  ModelCell cell = ModelCell::any;  // any, if its tensors do not show it

  // In a graph: what reads the tensors, with the config as the nodes give it.
  std::function<RnnParameters()> read_nodes{};
  bool is_transposed = false;  // its input, so the model that was exported may be batch_first
  bool is_layer = false;       // of a stack, and a model only to those who ask for it by name
};

struct MetadataEntry {
  std::string_view text;
  bool shortened;  // its key has less than the model's prefix, so it may describe another model
};

// How a name marks a tensor as a recurrent model's own.
struct ModelKey {
  std::size_t prefix_size;
  ModelCell cell;  // sru or any
};

std::optional<ModelKey> as_model_key(std::string_view name);

// It refers to the set, which must outlive it.
class Catalog {
 public:
  explicit Catalog(const WeightSet& weights);

  [[nodiscard]] const WeightSet& weights() const { return weights_; }

  // In the order of their prefixes.
  [[nodiscard]] std::span<const FoundModel> models() const { return models_; }

  // The model of that cell under `prefix`, or the only one if that is null.
  [[nodiscard]] const FoundModel& choose(const char* prefix, ModelCell cell) const;

  // The entry for the model under `prefix`. Its key is `name` after as much of the prefix as the
  // file gives, with or without wrappers.
  [[nodiscard]] std::optional<MetadataEntry> metadata(const std::string& prefix,
                                                      std::string_view name) const;

  // The entries that concern what is under `prefix`, as they would be spelled without it.
  [[nodiscard]] Metadata metadata_under(const std::string& prefix) const;

 private:
  [[noreturn]] void refuse_absence(ModelCell cell) const;

  const WeightSet& weights_;
  std::vector<FoundModel> models_;
  std::set<std::string, std::less<>> unwrapped_prefixes_;
  std::map<std::string, std::string_view> unwrapped_metadata_;
};

}  // namespace lanemath
