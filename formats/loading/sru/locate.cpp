#include "formats/loading/sru/locate.h"

#include <charconv>
#include <optional>

#include "dispatch/runtime/error.h"
#include "formats/loading/classes.h"
#include "formats/loading/tensors.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

// What torch.compile puts after the number of a layer that was compiled on its own.
constexpr std::string_view kCompiled = "_orig_mod.";

constexpr std::string_view kStack = "rnn_lst.";

// The parts of <prefix>rnn_lst.<layer>.<field>.
struct LayerKey {
  std::string_view prefix;
  std::size_t layer = 0;
  std::string_view field;
};

std::optional<LayerKey> split_key(std::string_view name) {
  const std::size_t stack = name.rfind(kStack);
  if (stack == std::string_view::npos) {
    return std::nullopt;
  }
  LayerKey key;
  key.prefix = name.substr(0, stack);
  const char* end = name.data() + name.size();
  const auto [dot, error] = std::from_chars(name.data() + stack + kStack.size(), end, key.layer);
  if (error != std::errc{} || dot == end || *dot != '.') {
    return std::nullopt;
  }
  key.field = {dot + 1, end};
  key.field.remove_prefix(key.field.starts_with(kCompiled) ? kCompiled.size() : 0);
  return key;
}

void refuse_other_models(const WeightSet& weights, const SruLocation& location) {
  for (const StoredTensor& tensor : weights.starting_with(location.prefix + "ln_lst.")) {
    fail(Failure::unsupported, "tensor ", Quoted{tensor.name},
         " is a layer norm of sru 2.1 (ln_lst); only the norms of versions 2.6 and 3.0 are "
         "supported");
  }
  for (const StoredTensor& tensor : weights.starting_with(location.stack())) {
    const std::optional<LayerKey> key = split_key(tensor.name);
    if (key && key->field.starts_with("transform_module.linear1.")) {
      fail(Failure::unsupported, "the model is an SRU++ (sru.SRUpp), as tensor ",
           Quoted{tensor.name}, " shows; only sru.SRU is supported");
    }
    refuse_if_altered(tensor, location.stack());
  }
}

void refuse_other_classes(const WeightSet& weights, const SruLocation& location) {
  require_standard_class(weights, location.prefix, {"SRU"});
  require_standard_class(weights, location.prefix + "input_to_hidden.", {"Linear"});
  const std::string stack = location.stack();
  for (auto entry = weights.metadata().lower_bound(stack);
       entry != weights.metadata().end() && entry->first.starts_with(stack); ++entry) {
    if (const std::string_view key = entry->first; key.ends_with(kClassKey)) {
      require_standard_class(weights, key.substr(0, key.size() - kClassKey.size()),
                             {"SRUCell", "ModuleList", "Sequential", "Linear", "LayerNorm",
                              "Dropout", "OptimizedModule"});
    }
  }
}

}  // namespace

std::optional<std::size_t> start_of_sru_key(std::string_view name) {
  for (const std::string_view part : {kStack, std::string_view("input_to_hidden.")}) {
    if (const std::size_t start = name.rfind(part); start != std::string_view::npos) {
      return start;
    }
  }
  return std::nullopt;
}

// Other models have lists named rnn_lst too, but not these fields.
std::set<std::string_view> find_sru_prefixes(const WeightSet& weights) {
  std::set<std::string_view> prefixes;
  for (const StoredTensor& tensor : weights.tensors()) {
    const std::optional<LayerKey> key = split_key(tensor.name);
    if (key && (key->field == "weight_c" || key->field == "scale_x")) {
      prefixes.insert(key->prefix);
    }
  }
  return prefixes;
}

SruLocation locate_sru(const WeightSet& weights, const std::string& prefix) {
  SruLocation location{prefix, {}};
  refuse_other_models(weights, location);
  refuse_other_classes(weights, location);

  const auto next_layer = [&] {
    return location.stack() + std::to_string(location.layers.size()) + ".";
  };
  for (std::string layer = next_layer(); !weights.starting_with(layer).empty();
       layer = next_layer()) {
    const bool compiled = !weights.starting_with(layer + std::string(kCompiled)).empty();
    location.layers.push_back(layer.append(compiled ? kCompiled : ""));
  }
  for (const StoredTensor& tensor : weights.starting_with(location.stack())) {
    const std::optional<LayerKey> key = split_key(tensor.name);
    if (key && key->layer >= location.layers.size()) {
      fail(Failure::invalid_argument, "layer ", location.layers.size(),
           " is missing: no name starts with ", Quoted{next_layer()}, ", but there is a tensor ",
           Quoted{tensor.name});
    }
  }
  require(!location.layers.empty(), "layer 0 is missing under the prefix ", Quoted{prefix});
  return location;
}

}  // namespace lanemath
