#include "dispatch/loading/sru/locate.h"

#include <charconv>
#include <optional>
#include <ostream>
#include <set>
#include <string_view>

#include "dispatch/runtime/error.h"
#include "dispatch/weights/quoted.h"

namespace lanemath {
namespace {

// The parts of <prefix>rnn_lst.<layer>.<field>.
struct LayerKey {
  std::string_view prefix;
  std::size_t layer = 0;
  std::string_view field;
};

std::optional<LayerKey> split_key(std::string_view name) {
  constexpr std::string_view kStack = "rnn_lst.";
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
  return key;
}

struct Prefixes {
  std::set<std::string_view> all;
};

std::ostream& operator<<(std::ostream& message, const Prefixes& prefixes) {
  const char* separator = "";
  for (const std::string_view prefix : prefixes.all) {
    message << separator << Quoted{prefix};
    separator = ", ";
  }
  return message;
}

// Other models have lists named rnn_lst too, but not these fields.
Prefixes find_prefixes(const WeightSet& weights) {
  Prefixes prefixes;
  for (const StoredTensor& tensor : weights.tensors()) {
    const std::optional<LayerKey> key = split_key(tensor.name);
    if (key && (key->field == "weight_c" || key->field == "scale_x")) {
      prefixes.all.insert(key->prefix);
    }
  }
  return prefixes;
}

std::string choose_prefix(const WeightSet& weights, const char* wanted) {
  const Prefixes found = find_prefixes(weights);
  require(!found.all.empty(), "there is no SRU among the ", weights.tensors().size(),
          " tensors: no name ends in 'rnn_lst.0.weight_c'");
  if (wanted == nullptr) {
    require(found.all.size() == 1, "there are ", found.all.size(),
            " SRUs; choose one by its prefix: ", found);
    return std::string(*found.all.begin());
  }
  std::string prefix = found.all.contains(wanted) ? wanted : std::string(wanted) + ".";
  require(found.all.contains(prefix), "there is no SRU under the prefix ", Quoted{wanted},
          "; found ", found);
  return prefix;
}

}  // namespace

SruLocation locate_sru(const WeightSet& weights, const char* prefix) {
  SruLocation location{choose_prefix(weights, prefix)};
  while (!weights.starting_with(location.layer(location.layers)).empty()) {
    ++location.layers;
  }
  for (const StoredTensor& tensor : weights.starting_with(location.stack())) {
    const std::optional<LayerKey> key = split_key(tensor.name);
    if (!key) {
      continue;
    }
    if (key->field.starts_with("transform_module.linear1.")) {
      fail(Failure::unsupported, "the model is an SRU++ (sru.SRUpp), as tensor ",
           Quoted{tensor.name}, " shows; only sru.SRU is supported");
    }
    if (key->layer >= location.layers) {
      fail(Failure::invalid_argument, "layer ", location.layers,
           " is missing: no name starts with ", Quoted{location.layer(location.layers)},
           ", but there is a tensor ", Quoted{tensor.name});
    }
  }
  require(location.layers > 0, "layer 0 is missing under the prefix ", Quoted{location.prefix});
  return location;
}

}  // namespace lanemath
