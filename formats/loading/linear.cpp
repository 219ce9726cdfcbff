#include "formats/loading/linear.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "dispatch/runtime/error.h"
#include "formats/loading/prefix.h"
#include "formats/loading/sru/locate.h"
#include "formats/loading/tensors.h"

namespace lanemath {
namespace {

bool is_matrix(const StoredTensor& tensor) {
  return tensor.shape.size() >= 2 && std::all_of(tensor.shape.begin() + 2, tensor.shape.end(),
                                                 [](int64_t extent) { return extent == 1; });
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
  }
  require(!found.empty(), "there is no linear layer among the ", weights.tensors().size(),
          " tensors: no matrix outside an SRU has a name that ends in 'weight'");
  const std::vector<std::string_view> prefixes(found.begin(), found.end());
  return std::string(prefixes[choose_prefix(prefixes, prefix, "linear layer")]);
}

}  // namespace

LinearParameters read_linear(const WeightSet& weights, const char* prefix) {
  const std::string layer = choose_layer(weights, prefix);
  std::vector<const StoredTensor*> extras;
  for (const StoredTensor& tensor : weights.starting_with(layer)) {
    if (is_weight_field(std::string_view(tensor.name).substr(layer.size()))) {
      refuse_if_altered(tensor, layer);
      extras.push_back(&tensor);
    }
  }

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
