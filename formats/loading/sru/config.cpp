#include "formats/loading/sru/config.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

namespace lanemath {
namespace {

std::string in_layer(std::size_t index) { return " in layer " + std::to_string(index); }

std::optional<bool> shown_if(bool visible, bool value) {
  return visible ? std::optional(value) : std::nullopt;
}

std::size_t settle_hidden_size(const ModelArguments& given, std::size_t units, bool bidirectional) {
  if (bidirectional && units % 2 != 0) {
    given.contradict("bidirectional", "an odd number of units, " + std::to_string(units));
  }
  // Even an enclosing model's hidden_size is reason to ask, if nobody gave the direction.
  const bool halved = given.count("hidden_size") == units / 2 ||
                      (!given.flag("bidirectional") && given.suggests("hidden_size", units / 2));
  if (!bidirectional && units % 2 == 0 && halved) {
    given.contradict("hidden_size", std::to_string(units) + " units; is bidirectional missing?");
  }
  return given.settle_count("hidden_size", bidirectional ? units / 2 : units);
}

// The widest projection of any layer.
std::size_t settle_projection_size(const SruParameters& model, const ModelArguments& given) {
  const auto sizes = given.count_of_each_layer("projection_size", model.layers.size());
  std::size_t widest = 0;
  for (std::size_t index = 0; index < model.layers.size(); ++index) {
    const SruLayerParameters& layer = model.layers[index];
    const std::size_t shown = layer.projection ? layer.projection->outputs : 0;
    widest = std::max(widest, shown);
    if (sizes.empty() || sizes[index] == shown) {
      continue;
    }
    // Version 2.6 leaves out a projection that would not be narrower than the layer.
    const bool left_out = shown == 0 && !layer.weight.output_major &&
                          sizes[index] >= std::min(layer.inputs(), layer.units());
    if (!left_out) {
      given.contradict("projection_size", std::to_string(shown) + in_layer(index));
    }
  }
  return widest;
}

void check_v1(const SruLayerParameters& layer, std::size_t index, const ModelArguments& given) {
  const auto is_zero = [](float value) { return value == 0; };
  if (given.flag("v1") == true &&
      !std::all_of(layer.weight_c.begin(), layer.weight_c.end(), is_zero)) {
    given.contradict("v1", "a weight_c that is not zero" + in_layer(index));
  }
}

// scale_x is sqrt(1 + 2 exp(highway_bias)) with both rescale and has_skip_term, and otherwise 1.
void check_scale(const SruLayerParameters& layer, std::size_t index, const ModelArguments& given,
                 bool has_skip_term) {
  const bool scaled = layer.scale_x != 1;
  const auto contradict = [&](const char* name) {
    given.contradict(name, "a scale_x of " + to_json_number(layer.scale_x) + in_layer(index));
  };
  for (const char* name : {"rescale", "has_skip_term"}) {
    if (scaled && given.flag(name) == false) {
      contradict(name);
    }
  }
  if (!has_skip_term || !given.flag("rescale").value_or(scaled)) {
    return;
  }
  constexpr double kTolerance = 0x1p-7;  // it may have been stored in bfloat16
  const std::optional<double> highway_bias = given.number("highway_bias");
  if (highway_bias &&
      std::abs(layer.scale_x / std::sqrt(1 + 2 * std::exp(*highway_bias)) - 1) > kTolerance) {
    contradict(scaled ? "highway_bias" : "rescale");
  }
  if (!highway_bias && !scaled) {
    contradict("rescale");
  }
}

// The flags that change this model's results, that nobody gave and that the weights cannot show.
std::string list_assumed(const SruParameters& model, const SruConfig& config,
                         const ModelArguments& given) {
  const SruLayerParameters& first = model.layers.front();
  const bool resizes = first.inputs() != first.units();
  const bool scaled = std::ranges::any_of(
      model.layers, [](const SruLayerParameters& layer) { return layer.scale_x != 1; });

  JsonObjectText assumed;
  const auto note = [&](const char* name, bool value, bool open) {
    if (open && !given.flag(name)) {
      assumed.add_flag(name, value);
    }
  };
  note("bidirectional", config.bidirectional,
       first.units() % 2 == 0 && !given.count("hidden_size"));
  note("use_tanh", config.use_tanh, true);
  note("has_skip_term", config.has_skip_term, !resizes && !scaled);
  note("normalize_after", config.normalize_after, config.layer_norm && !resizes);
  note("nn_rnn_compatible_return", config.nn_rnn_compatible_return, config.bidirectional);
  return assumed.text();
}

}  // namespace

SruConfig configure_sru(const SruParameters& model, const ModelArguments& given) {
  const SruLayerParameters& first = model.layers.front();
  const std::size_t units = first.units();
  const bool has_input_to_hidden = model.input_to_hidden.has_value();
  // Only the first layer can change the width, and only then do some flags leave a trace.
  const bool resizes = first.inputs() != units;

  SruConfig config;
  config.bidirectional = given.flag("bidirectional").value_or(false);
  config.use_tanh = given.flag("use_tanh").value_or(false);
  config.nn_rnn_compatible_return = given.flag("nn_rnn_compatible_return").value_or(false);
  config.batch_first = given.flag("batch_first").value_or(false);
  config.input_size = given.settle_count(
      "input_size", model.input_to_hidden ? model.input_to_hidden->inputs : first.inputs());
  config.hidden_size = settle_hidden_size(given, units, config.bidirectional);
  config.num_layers = given.settle_count("num_layers", model.layers.size());
  config.projection_size = settle_projection_size(model, given);
  config.has_skip_term = given.settle_flag(
      "has_skip_term", shown_if(resizes, first.weight.outputs == 4 * units), true);
  config.layer_norm = given.settle_flag("layer_norm", first.norm.has_value());
  config.normalize_after = given.settle_flag(
      "normalize_after",
      first.norm ? shown_if(resizes, first.norm->weight.size() == units) : std::nullopt);
  config.proj_input_to_hidden_first = given.settle_flag(
      "proj_input_to_hidden_first", shown_if(has_input_to_hidden || resizes, has_input_to_hidden));

  for (std::size_t index = 0; index < model.layers.size(); ++index) {
    check_v1(model.layers[index], index, given);
    check_scale(model.layers[index], index, given, config.has_skip_term);
  }
  config.assumed = list_assumed(model, config, given);
  return config;
}

}  // namespace lanemath
