#include "formats/loading/catalog.h"

#include <algorithm>
#include <array>

#include "dispatch/runtime/error.h"
#include "formats/loading/graph_layers.h"
#include "formats/loading/prefix.h"
#include "formats/loading/rnn/keys.h"
#include "formats/loading/sru/locate.h"
#include "formats/loading/tensors.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

struct CellWords {
  const char* name;
  const char* with_article;
  const char* loader;
};

const CellWords& words_for(ModelCell cell) {
  static constexpr auto kWords = std::to_array<CellWords>({
      {"recurrent model", "an LSTM, GRU or RNN",
       "lanemath.LSTM, GRU or RNN in Python, RnnModel in C# or lanemath_rnn_create in C"},
      {"LSTM", "an LSTM", "lanemath.LSTM in Python, RnnModel in C# or lanemath_rnn_create in C"},
      {"GRU", "a GRU", "lanemath.GRU in Python, RnnModel in C# or lanemath_rnn_create in C"},
      {"RNN", "a plain RNN", "lanemath.RNN in Python, RnnModel in C# or lanemath_rnn_create in C"},
      {"SRU", "an SRU", "lanemath.SRU in Python, SruModel in C# or lanemath_sru_create in C"},
  });
  return kWords.at(static_cast<std::size_t>(cell));
}

bool may_be(ModelCell found, ModelCell wanted) {
  const bool either_is_open = found == ModelCell::any || wanted == ModelCell::any;
  return found == wanted || (either_is_open && found != ModelCell::sru && wanted != ModelCell::sru);
}

std::vector<FoundModel> find_keyed_models(const WeightSet& weights) {
  std::vector<FoundModel> models;
  for (const std::string_view prefix : find_sru_prefixes(weights)) {
    models.push_back({std::string(prefix), ModelCell::sru});
  }
  for (const std::string_view prefix : find_rnn_prefixes(weights)) {
    models.push_back({std::string(prefix), cell_of_keys(weights, std::string(prefix))});
  }
  return models;
}

// The prefix and then what is left of it without its leading parts, down to nothing. A short key
// has few parts, and trying them all would take long for a name of a million.
std::vector<std::string_view> tails_of(std::string_view prefix) {
  constexpr std::size_t kMostParts = 16;
  std::vector<std::string_view> tails;
  for (std::size_t start = prefix.size(); start > 0 && tails.size() <= kMostParts; --start) {
    if (start == prefix.size() || prefix[start - 1] == '.') {
      tails.push_back(prefix.substr(start));
    }
  }
  tails.push_back(prefix);
  std::ranges::reverse(tails);
  return tails;
}

struct Candidates {
  std::vector<const FoundModel*> models;
  std::vector<std::string_view> prefixes;

  [[nodiscard]] bool has_exactly(const char* prefix) const {
    return prefix != nullptr && std::ranges::any_of(prefixes, [&](std::string_view own) {
             return own == prefix || own == std::string(prefix) + ".";
           });
  }
};

}  // namespace

const char* name_of(ModelCell cell) { return words_for(cell).name; }

std::optional<ModelKey> as_model_key(std::string_view name) {
  if (const std::optional<std::size_t> start = start_of_sru_key(name)) {
    return ModelKey{*start, ModelCell::sru};
  }
  if (const std::optional<std::size_t> start = start_of_rnn_key(name)) {
    return ModelKey{*start, ModelCell::any};
  }
  return std::nullopt;
}

Catalog::Catalog(const WeightSet& weights) : weights_(weights) {
  models_ = has_graph(weights) ? find_graph_models(weights) : find_keyed_models(weights);
  std::ranges::sort(models_, {}, [](const FoundModel& model) {
    return std::tie(model.prefix, model.is_layer, model.cell);
  });

  for (const FoundModel& model : models_) {
    unwrapped_prefixes_.insert(without_wrappers(model.prefix));
  }
  for (const auto& [key, text] : weights.metadata()) {
    const std::string unwrapped = without_wrappers(key);
    if (unwrapped == key || !unwrapped_metadata_.contains(unwrapped)) {
      unwrapped_metadata_[unwrapped] = text;
    }
  }
}

const FoundModel& Catalog::choose(const char* prefix, ModelCell cell) const {
  weights_.require_whole();
  if (models_.empty()) {
    refuse_absence(cell);
  }
  Candidates suitable;
  Candidates others;
  for (const FoundModel& model : models_) {
    if (model.is_layer && prefix == nullptr) {
      continue;
    }
    Candidates& side = may_be(model.cell, cell) ? suitable : others;
    side.models.push_back(&model);
    side.prefixes.emplace_back(model.prefix);
  }
  const std::vector<std::size_t> mistaken = matching_prefixes(others.prefixes, prefix);
  const bool means_another_cell =
      !mistaken.empty() && (matching_prefixes(suitable.prefixes, prefix).empty() ||
                            (others.has_exactly(prefix) && !suitable.has_exactly(prefix)));
  if (means_another_cell || suitable.models.empty()) {
    const FoundModel& other = *others.models[mistaken.empty() ? 0 : mistaken.front()];
    const CellWords& words = words_for(other.cell);
    fail(Failure::invalid_argument, "the model under the prefix ", Quoted{other.prefix}, " is ",
         words.with_article, ", not ", words_for(cell).with_article, "; load it with ",
         words.loader);
  }
  const FoundModel& chosen =
      *suitable.models[choose_prefix(suitable.prefixes, prefix, name_of(cell))];
  refuse_namesake(weights_, prefix, chosen.prefix, name_of(cell));
  return chosen;
}

void Catalog::refuse_absence(ModelCell cell) const {
  if (has_graph(weights_)) {
    refuse_graph_without(cell);
  }
  for (const StoredTensor& tensor : weights_.tensors()) {
    refuse_if_quantised(tensor);
  }
  fail(Failure::invalid_argument, "there is no ", name_of(cell), " among the ",
       weights_.tensors().size(), " tensors: no name ends in ",
       cell == ModelCell::sru ? "'rnn_lst.0.weight_c'" : "'weight_ih_l0' or 'weight_ih'");
}

std::optional<MetadataEntry> Catalog::metadata(const std::string& prefix,
                                               std::string_view name) const {
  const auto exact = weights_.metadata().find(prefix + std::string(name));
  if (exact != weights_.metadata().end()) {
    return MetadataEntry{exact->second, false};
  }
  if (weights_.metadata().contains(prefix + std::string(kClassKey))) {
    return std::nullopt;  // a saved module has all its attributes, and its parents' are not its own
  }
  const std::string whole = without_wrappers(prefix);
  for (const std::string_view tail : tails_of(whole)) {
    const auto entry = unwrapped_metadata_.find(std::string(tail).append(name));
    if (entry == unwrapped_metadata_.end()) {
      continue;
    }
    const bool shortened = tail.size() < whole.size();
    const bool names_another = shortened && !tail.empty() && unwrapped_prefixes_.contains(tail);
    if (!names_another) {
      return MetadataEntry{entry->second, shortened};
    }
  }
  return std::nullopt;
}

Metadata Catalog::metadata_under(const std::string& prefix) const {
  Metadata found;
  bool has_modules = false;  // whose keys are spelled in full
  for (const auto& [key, text] : weights_.metadata()) {
    has_modules |= key.ends_with(kClassKey);
    if (key.starts_with(prefix) || key == kPartialKey) {
      found.emplace(key.substr(key == kPartialKey ? 0 : prefix.size()), text);
    }
  }
  if (has_modules) {
    return found;
  }
  const std::string whole = without_wrappers(prefix);
  for (const std::string_view tail : tails_of(whole)) {
    for (const auto& [key, text] : unwrapped_metadata_) {
      const std::string_view owner = std::string_view(key).substr(0, key.rfind('.') + 1);
      const bool names_another =
          !owner.empty() && !owner.starts_with(whole) && unwrapped_prefixes_.contains(owner);
      if (key.starts_with(tail) && !names_another) {
        found.emplace(key.substr(tail.size()), text);
      }
    }
  }
  return found;
}

}  // namespace lanemath
