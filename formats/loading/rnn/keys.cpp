#include "formats/loading/rnn/keys.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "dispatch/runtime/error.h"
#include "formats/loading/classes.h"
#include "formats/loading/prefix.h"
#include "formats/loading/tensors.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

// Weight drop wraps a model under this name, and keeps the true weights beside it.
constexpr std::string_view kWrapped = "module.";

constexpr auto kStems =
    std::to_array<const char*>({"weight_ih", "weight_hh", "weight_hr", "bias_ih", "bias_hh"});
constexpr const char* kPeepholes = "weight_peephole";

std::string first_suffix(const WeightSet& weights, const std::string& prefix) {
  return has_cell_keys(weights, prefix) ? "" : key_suffix(0, 0);
}

// People put other layers, statistics and samples into one dictionary with a stack's keys. PyTorch
// runs a stack in one call, so they act before or after it. But a tensor that is named as a weight
// is, or that has an element for each unit, may belong to a stack that was written by hand.
bool may_be_part_of_stack(const StoredTensor& tensor, std::string_view field, std::size_t units) {
  const std::string_view first = field.substr(0, field.find('.'));
  const auto has = [&](std::string_view word) {
    return first.find(word) != std::string_view::npos;
  };
  if (first != field) {
    return is_weight_field(field) || has("layernorm") || has("layer_norm") || has("peephole") ||
           first == "ln" || first.starts_with("ln_");
  }
  const auto fits_units = [&](int64_t extent) {
    return units > 0 && extent > 0 && static_cast<std::size_t>(extent) % units == 0;
  };
  return has("weight") || has("bias") || has("scale") || has("peephole") ||
         std::ranges::any_of(tensor.shape, fits_units);
}

// The tensors that the model has to account for: for a submodule or a cell, all that it has.
// `units` is 0 until it is known.
std::vector<const StoredTensor*> own_tensors(const WeightSet& weights, const std::string& prefix,
                                             std::size_t units = 0) {
  const bool is_submodule = without_wrappers(prefix).ends_with('.');
  const bool is_cell = has_cell_keys(weights, prefix);
  std::vector<const StoredTensor*> own;
  for (const StoredTensor& tensor : weights.starting_with(prefix)) {
    const std::string_view field = std::string_view(tensor.name).substr(prefix.size());
    const bool repeats = field.starts_with("_flat_weights.");
    if (!repeats && (is_submodule || (is_cell ? !is_recording(field)
                                              : may_be_part_of_stack(tensor, field, units)))) {
      own.push_back(&tensor);
    }
  }
  return own;
}

void refuse_alterations(const WeightSet& weights, const std::string& prefix) {
  for (const StoredTensor* tensor : own_tensors(weights, prefix)) {
    refuse_if_altered(*tensor, prefix);
  }
  if (prefix.ends_with(kWrapped)) {
    const std::string wrapper = prefix.substr(0, prefix.size() - kWrapped.size());
    for (const char* stem : {"weight_ih", "weight_hh"}) {
      for (const StoredTensor& tensor : weights.starting_with(wrapper + stem)) {
        refuse_if_altered(tensor, wrapper);
      }
    }
  }
}

// Any one key is enough to claim a layer, a direction or a kind of tensor. The others that this
// implies are then missed by name, where counting only whole layers would load a smaller model.
RnnConfig survey_keys(const WeightSet& weights, const std::string& prefix) {
  RnnConfig config;
  config.num_layers = 1;
  config.bias = false;
  for (const std::string stem : kStems) {
    config.bias |= stem.starts_with("bias") && !weights.starting_with(prefix + stem).empty();
    const std::string start = prefix + stem + "_l";
    for (const StoredTensor& tensor : weights.starting_with(start)) {
      uint32_t layer = 0;
      std::from_chars(tensor.name.data() + start.size(), tensor.name.data() + tensor.name.size(),
                      layer);
      config.num_layers = std::max(config.num_layers, std::size_t{layer} + 1);
      config.bidirectional |= tensor.name.ends_with("_reverse");
    }
  }
  config.peepholes = !weights.starting_with(prefix + kPeepholes).empty();
  return config;
}

// The cell and the sizes, from the first layer.
void measure(const WeightSet& weights, const std::string& prefix, RnnConfig& config) {
  const std::string suffix = first_suffix(weights, prefix);
  TensorReader tensors(weights, "an LSTM, GRU or RNN");
  const auto matrix = [&](const char* stem) {
    return tensors.matrix(prefix + stem + suffix, true, kAnyExtent, {kAnyExtent});
  };
  config.input_size = matrix("weight_ih").inputs;
  const WeightMatrix recurrent = matrix("weight_hh");
  config.hidden_size = recurrent.inputs;
  if (!weights.starting_with(prefix + "weight_hr").empty()) {
    config.proj_size = recurrent.inputs;
    config.hidden_size = matrix("weight_hr").inputs;
  }
  const ModelCell cell = cell_of_keys(weights, prefix);
  if (cell == ModelCell::any) {
    const std::size_t units = config.hidden_size;
    tensors.refuse_shape(weights.at(prefix + "weight_hh" + suffix),
                         {{units, 3 * units, 4 * units}, {recurrent.inputs}});
  }
  config.cell = static_cast<RnnCell>(cell);
}

RnnDirectionParameters read_direction(TensorReader& tensors, const RnnConfig& config,
                                      const std::string& suffix, std::size_t inputs) {
  const std::size_t rows = config.gates() * config.hidden_size;
  const auto key = [&](const char* stem) { return config.prefix + stem + suffix; };
  RnnDirectionParameters direction;
  direction.weight_ih = tensors.matrix(key("weight_ih"), true, inputs, {rows});
  direction.weight_hh = tensors.matrix(key("weight_hh"), true, config.h_size(), {rows});
  if (config.proj_size != 0) {
    direction.weight_hr =
        tensors.matrix(key("weight_hr"), true, config.hidden_size, {config.proj_size});
  }
  if (config.bias) {
    direction.bias_ih = tensors.vector(key("bias_ih"), {rows});
    direction.bias_hh = tensors.vector(key("bias_hh"), {rows});
  }
  if (config.peepholes && config.cell == RnnCell::lstm) {
    direction.peepholes = tensors.vector(key(kPeepholes), {3 * config.hidden_size});
  }
  return direction;
}

}  // namespace

std::optional<std::size_t> start_of_rnn_key(std::string_view name) {
  const std::size_t field = name.rfind('.') + 1;
  std::size_t start = name.find(kPeepholes, field);
  for (const char* stem : kStems) {
    start = std::min(start, name.find(stem, field));
  }
  return start == std::string_view::npos ? std::nullopt : std::optional(start);
}

std::set<std::string_view> find_rnn_prefixes(const WeightSet& weights) {
  std::set<std::string_view> prefixes;
  for (const StoredTensor& tensor : weights.tensors()) {
    for (const std::string_view mark : {"weight_ih", "weight_hh", "_all_weight_values"}) {
      const std::size_t start = tensor.name.rfind(mark);
      if (start == std::string::npos) {
        continue;
      }
      std::string_view prefix = std::string_view(tensor.name).substr(0, start);
      for (const std::string_view holder : {"parametrizations.", "_packed_"}) {
        prefix.remove_suffix(prefix.ends_with(holder) ? holder.size() : 0);
      }
      // An optimizer's state may be keyed by the weights' names, and is no model.
      const bool has_parts = tensor.name.find('.', start) != std::string::npos;
      const bool is_state = has_parts && prefix.size() == start && mark.starts_with("weight");
      const bool is_dropped =
          tensor.name.ends_with("_raw") &&
          !weights.starting_with(std::string(prefix).append(kWrapped) + "weight_ih").empty();
      if (!is_state && !is_dropped) {
        prefixes.insert(prefix);
      }
    }
  }
  return prefixes;
}

ModelCell cell_of_keys(const WeightSet& weights, const std::string& prefix) {
  const std::string suffix = first_suffix(weights, prefix);
  if (weights.find(prefix + "weight_hr" + suffix) != nullptr) {
    return ModelCell::lstm;
  }
  const StoredTensor* recurrent = weights.find(prefix + "weight_hh" + suffix);
  if (recurrent == nullptr || recurrent->shape.size() != 2 || recurrent->count == 0 ||
      recurrent->shape[0] % recurrent->shape[1] != 0) {
    return ModelCell::any;
  }
  switch (recurrent->shape[0] / recurrent->shape[1]) {
    case 4:
      return ModelCell::lstm;
    case 3:
      return ModelCell::gru;
    case 1:
      return ModelCell::rnn;
    default:
      return ModelCell::any;
  }
}

bool has_cell_keys(const WeightSet& weights, const std::string& prefix) {
  return weights.starting_with(prefix + "weight_ih_l").empty() &&
         weights.starting_with(prefix + "weight_hh_l").empty();
}

std::string key_suffix(std::size_t layer, std::size_t direction) {
  return "_l" + std::to_string(layer) + (direction == 0 ? "" : "_reverse");
}

RnnParameters read_rnn_keys(const WeightSet& weights, const std::string& prefix) {
  refuse_alterations(weights, prefix);
  RnnParameters model{survey_keys(weights, prefix), {}};
  RnnConfig& config = model.config;
  config.prefix = prefix;
  measure(weights, prefix, config);

  const std::string cell = name_of(static_cast<ModelCell>(config.cell));
  require_standard_class(weights, prefix, {cell, cell + "Cell"});
  const std::string constructor = "torch.nn." + cell;
  TensorReader tensors(
      weights, "a " + constructor + " of hidden_size " + std::to_string(config.hidden_size));
  const bool is_cell = has_cell_keys(weights, prefix);
  for (std::size_t layer = 0; layer < (is_cell ? 1 : config.num_layers); ++layer) {
    const std::size_t inputs = layer == 0 ? config.input_size : config.output_size();
    for (std::size_t direction = 0; direction < config.directions(); ++direction) {
      model.directions.push_back(
          read_direction(tensors, config, is_cell ? "" : key_suffix(layer, direction), inputs));
    }
  }
  for (const StoredTensor* tensor : own_tensors(weights, prefix, config.hidden_size)) {
    tensors.refuse_if_unread(*tensor, constructor);
  }
  return model;
}

}  // namespace lanemath
