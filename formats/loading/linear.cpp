#include "formats/loading/linear.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "dispatch/runtime/error.h"
#include "formats/loading/classes.h"
#include "formats/loading/graph_layers.h"
#include "formats/loading/prefix.h"
#include "formats/loading/sru/locate.h"
#include "formats/loading/tensors.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

ClassNames linear_classes() {
  return {"Linear", "NonDynamicallyQuantizableLinear", "_LinearWithBias", "Conv1d", "Conv2d",
          "Conv3d"};
}

// A layer whose weight was altered counts too, so that asking for it tells why it cannot be loaded.
std::optional<std::string_view> layer_of(std::string_view name) {
  for (const std::string_view mark : {"parametrizations.weight.", "_packed_params"}) {
    if (const std::size_t start = name.find(mark); start != std::string_view::npos) {
      return name.substr(0, start);
    }
  }
  for (const std::string_view field : {"weight", "weight_v", "weight_orig", "weight_raw"}) {
    if (name.ends_with(field)) {
      return name.substr(0, name.size() - field.size());
    }
  }
  return std::nullopt;
}

void remove_parts_of_srus(const WeightSet& weights, std::set<std::string_view>& layers) {
  for (const std::string_view sru : find_sru_prefixes(weights)) {
    for (const char* part : {"rnn_lst.", "input_to_hidden."}) {
      const std::string start = std::string(sru) + part;
      auto layer = layers.lower_bound(start);
      while (layer != layers.end() && layer->starts_with(start)) {
        layer = layers.erase(layer);
      }
    }
  }
}

// A class that PyTorch does not define may be a linear layer, and stays to be refused by name.
void remove_standard_others(const WeightSet& weights, std::set<std::string_view>& layers) {
  const auto is_other = [&](std::string_view layer) {
    const std::optional<std::string> name = class_of(weights, layer);
    return name && name->starts_with("torch.nn.modules.") &&
           !is_standard_class(*name, linear_classes());
  };
  if (!std::ranges::all_of(layers, is_other)) {
    std::erase_if(layers, is_other);
  }
}

// A norm's or a convolution's weight is a candidate only when asked for, to be refused by shape.
// An SRU's own matrices have to be asked for too.
std::string choose_layer(const WeightSet& weights, const char* prefix) {
  std::set<std::string_view> found;
  for (const StoredTensor& tensor : weights.tensors()) {
    const std::optional<std::string_view> layer = layer_of(tensor.name);
    if (layer && (prefix != nullptr || is_matrix(tensor))) {
      found.insert(*layer);
    }
  }
  if (prefix == nullptr) {
    remove_parts_of_srus(weights, found);
    remove_standard_others(weights, found);
  }
  require(!found.empty(), "there is no linear layer among the ", weights.tensors().size(),
          " tensors: no matrix outside an SRU has a name that ends in 'weight'");
  const std::vector<std::string_view> prefixes(found.begin(), found.end());
  const std::string_view chosen = prefixes[choose_prefix(prefixes, prefix, "linear layer")];
  refuse_namesake(weights, prefix, chosen, "linear layer");
  return std::string(chosen);
}

// A module has to account for all that is in it. A prefix such as "fc_" is no module's.
bool is_extra(std::string_view layer, std::string_view field) {
  if (field == "weight" || field == "bias" || is_recording(field)) {
    return false;
  }
  return layer.empty() || layer.ends_with('.') || is_weight_field(field) ||
         field.find("scale") != std::string_view::npos;
}

// A saved convolution keeps these as a number or as a list of them.
void require_pointwise(const WeightSet& weights, const std::string& layer) {
  if (!weights.metadata().contains(layer + std::string(kClassKey))) {
    return;
  }
  for (const auto& [name, plain] : {std::pair("groups", "1"), {"stride", "1"}, {"padding", "0"}}) {
    const auto entry = weights.metadata().find(layer + name);
    if (entry == weights.metadata().end()) {
      continue;
    }
    std::string_view text = entry->second;
    for (std::size_t digit = 0;
         (digit = text.find_first_of("0123456789")) != std::string_view::npos;) {
      text.remove_prefix(digit);
      const std::string_view number = text.substr(0, text.find_first_of(",]"));
      if (number != plain) {
        fail(Failure::unsupported, "the convolution under the prefix ", Quoted{layer}, " has ",
             name, " ", Quoted{entry->second},
             ", so it is no linear layer. Export the model to ONNX, and run it whole");
      }
      text.remove_prefix(number.size());
    }
  }
}

}  // namespace

LinearParameters read_linear(const WeightSet& weights, const char* prefix) {
  if (has_graph(weights)) {
    return read_graph_linear(weights, prefix);
  }
  const std::string layer = choose_layer(weights, prefix);
  std::vector<const StoredTensor*> extras;
  for (const StoredTensor& tensor : weights.starting_with(layer)) {
    if (is_extra(layer, std::string_view(tensor.name).substr(layer.size()))) {
      refuse_if_altered(tensor, layer);
      extras.push_back(&tensor);
    }
  }

  require_standard_class(weights, layer, linear_classes());
  require_pointwise(weights, layer);

  TensorReader tensors(weights, "a linear layer");
  for (const StoredTensor* extra : extras) {
    tensors.refuse_if_unread(*extra, "torch.nn.Linear");
  }
  const StoredTensor& weight = weights.at(layer + "weight");
  ShapeChoices shape = matrix_shape(true, kAnyExtent, {kAnyExtent});
  shape.resize(is_matrix(weight) ? weight.shape.size() : 2, {1});
  LinearParameters linear{lazy_matrix(tensors.take(weight, shape), true), {}};
  if (const StoredTensor* bias = weights.find(layer + "bias")) {
    const bool fits = bias->count == linear.weight.outputs;  // as a row or a column, too
    linear.bias = tensors.values(bias->name, fits ? ShapeChoices(bias->shape.size(), {kAnyExtent})
                                                  : ShapeChoices(1, {linear.weight.outputs}));
  } else {
    weights.require_whole();  // or its bias may be in another shard
  }
  return linear;
}

}  // namespace lanemath
