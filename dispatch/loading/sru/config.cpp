#include "dispatch/loading/sru/config.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

namespace lanemath {
namespace {

std::string in_layer(std::size_t index) { return " in layer " + std::to_string(index); }

std::size_t settle_count(const SruArguments& given, const char* name, std::size_t shown) {
  if (given.count(name).value_or(shown) != shown) {
    given.contradict(name, std::to_string(shown));
  }
  return shown;
}

bool settle_flag(const SruArguments& given, const char* name, std::optional<bool> shown,
                 bool by_default = false) {
  const bool value = given.flag(name).value_or(shown.value_or(by_default));
  if (shown.value_or(value) != value) {
    given.contradict(name, value ? "that it was false" : "that it was true");
  }
  return value;
}

std::optional<bool> shown_if(bool visible, bool value) {
  return visible ? std::optional(value) : std::nullopt;
}

std::size_t settle_hidden_size(const SruArguments& given, std::size_t units, bool bidirectional) {
  if (bidirectional && units % 2 != 0) {
    given.contradict("bidirectional", "an odd number of units, " + std::to_string(units));
  }
  if (!bidirectional && units % 2 == 0 && given.count("hidden_size") == units / 2) {
    given.contradict("hidden_size", std::to_string(units) + " units; is bidirectional missing?");
  }
  return settle_count(given, "hidden_size", bidirectional ? units / 2 : units);
}

// The widest projection of any layer.
std::size_t settle_projection_size(const SruParameters& model, const SruArguments& given) {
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

void check_v1(const SruLayerParameters& layer, std::size_t index, const SruArguments& given) {
  const auto is_zero = [](float value) { return value == 0; };
  if (given.flag("v1") == true &&
      !std::all_of(layer.weight_c.begin(), layer.weight_c.end(), is_zero)) {
    given.contradict("v1", "a weight_c that is not zero" + in_layer(index));
  }
}

// scale_x is sqrt(1 + 2 exp(highway_bias)) with both rescale and has_skip_term, and otherwise 1.
void check_scale(const SruLayerParameters& layer, std::size_t index, const SruArguments& given,
                 bool has_skip_term) {
  const bool scaled = layer.scale_x != 1;
  const auto contradict = [&](const char* name) {
    given.contradict(name, "a scale_x of " + std::to_string(layer.scale_x) + in_layer(index));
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

}  // namespace

SruConfig configure_sru(const SruParameters& model, const SruArguments& given) {
  const SruLayerParameters& first = model.layers.front();
  const std::size_t units = first.units();
  const bool has_input_to_hidden = model.input_to_hidden.has_value();
  // Only the first layer can change the width, and only then do some flags leave a trace.
  const bool resizes = first.inputs() != units;

  SruConfig config;
  config.bidirectional = given.flag("bidirectional").value_or(false);
  config.use_tanh = given.flag("use_tanh").value_or(false);
  config.nn_rnn_compatible_return = given.flag("nn_rnn_compatible_return").value_or(false);
  config.input_size = settle_count(
      given, "input_size", model.input_to_hidden ? model.input_to_hidden->inputs : first.inputs());
  config.hidden_size = settle_hidden_size(given, units, config.bidirectional);
  config.num_layers = settle_count(given, "num_layers", model.layers.size());
  config.projection_size = settle_projection_size(model, given);
  config.has_skip_term = settle_flag(given, "has_skip_term",
                                     shown_if(resizes, first.weight.outputs == 4 * units), true);
  config.layer_norm = settle_flag(given, "layer_norm", first.norm.has_value());
  config.normalize_after = settle_flag(
      given, "normalize_after",
      first.norm ? shown_if(resizes, first.norm->weight.size() == units) : std::nullopt);
  config.proj_input_to_hidden_first =
      settle_flag(given, "proj_input_to_hidden_first",
                  shown_if(has_input_to_hidden || resizes, has_input_to_hidden));

  for (std::size_t index = 0; index < model.layers.size(); ++index) {
    check_v1(model.layers[index], index, given);
    check_scale(model.layers[index], index, given, config.has_skip_term);
  }
  return config;
}

}  // namespace lanemath
