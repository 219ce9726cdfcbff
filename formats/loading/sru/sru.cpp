#include "formats/loading/sru/sru.h"

#include <array>
#include <optional>
#include <string>

#include "dispatch/runtime/error.h"
#include "formats/loading/arguments.h"
#include "formats/loading/sru/config.h"
#include "formats/loading/sru/locate.h"
#include "formats/loading/sru/tensors.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

Constructor sru_constructor() {
  using enum ConstructorParameter::Type;
  using enum ConstructorParameter::Role;
  static constexpr auto kParameters = std::to_array<ConstructorParameter>({
      {"input_size", count},
      {"hidden_size", count},
      {"num_layers", count},
      {"dropout", number},
      {"rnn_dropout", number},
      {"bidirectional", flag, decisive},
      {"projection_size", counts},
      {"use_tanh", flag, decisive},
      {"layer_norm", flag},
      {"highway_bias", number},
      {"has_skip_term", flag, decisive},
      {"rescale", flag},
      {"v1", flag},
      {"nn_rnn_compatible_return", flag, decisive},
      {"proj_input_to_hidden_first", flag, decisive},
      {"amp_recurrence_fp16", flag},
      {"normalize_after", flag, decisive},
      {"weight_c_init", number_or_null},
      {"custom_m", module, decisive},
      {"transform_module", module, decisive},
      {"batch_first", flag, own},
      {kAssumeDefaults, flag, own},
  });
  return {"sru.SRU", kParameters};
}

// An attribute of a saved module's cells, which have to agree.
std::optional<std::string> cell_attribute(const Metadata& metadata, const SruLocation& location,
                                          const std::string& name) {
  std::optional<std::string> value;
  for (const std::string& layer : location.layers) {
    const auto entry = metadata.find(layer + name);
    if (entry == metadata.end()) {
      continue;
    }
    if (value.value_or(entry->second) != entry->second) {
      fail(Failure::unsupported, Quoted{entry->first},
           " differs from that of the layers before it; a standard sru.SRU has one value for all");
    }
    value = entry->second;
  }
  return value;
}

// sru.SRU does not keep these arguments, but its cells do.
void add_cell_attributes(const Metadata& metadata, const SruLocation& location,
                         ModelArguments& given) {
  for (const char* name : {"has_skip_term", "normalize_after"}) {
    if (const auto value = cell_attribute(metadata, location, name)) {
      given.add_metadata(name, *value);
    }
  }
  if (const auto activation = cell_attribute(metadata, location, "activation_type")) {
    if (*activation != "0" && *activation != "1") {
      fail(Failure::unsupported, "the cells' activation_type is ", Quoted{*activation},
           "; expected 0 (none) or 1 (tanh)");
    }
    given.add_metadata("use_tanh", *activation);
  }
  constexpr double kNormEpsilon = 1e-5;
  const auto epsilon = cell_attribute(metadata, location, "layer_norm.eps");
  if (epsilon &&
      parse_json(*epsilon, Failure::invalid_argument, "layer_norm.eps").real != kNormEpsilon) {
    fail(Failure::unsupported, "the cells' layer_norm.eps is ", Quoted{*epsilon}, "; expected ",
         kNormEpsilon);
  }
}

}  // namespace

SruParameters read_sru(const WeightSet& weights, const char* prefix, const char* arguments) {
  const Catalog catalog(weights);
  return read_sru(catalog, catalog.choose(prefix, ModelCell::sru), arguments);
}

SruParameters read_sru(const Catalog& catalog, const FoundModel& found, const char* arguments) {
  const SruLocation location = locate_sru(catalog.weights(), found.prefix);
  ModelArguments given(sru_constructor(), arguments);
  add_cell_attributes(catalog.weights().metadata(), location, given);
  given.add_metadata(catalog, found.prefix);
  SruParameters model = read_sru_tensors(catalog.weights(), location);
  model.config = configure_sru(model, given);
  given.refuse_guesses(model.config.assumed);
  model.config.prefix = found.prefix;
  return model;
}

}  // namespace lanemath
