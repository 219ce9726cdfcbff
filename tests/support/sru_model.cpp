#include "tests/support/sru_model.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace lanemath::test {
namespace {

NamedValues random_vector(int size, double least, double most, Random& random) {
  return {{size}, random.values(size, least, most)};
}

// Scaled so that the outputs are about as large as the inputs.
NamedValues random_matrix(int inputs, int outputs, bool output_major, Random& random) {
  const double limit = std::sqrt(3.0 / inputs);
  return {{output_major ? outputs : inputs, output_major ? inputs : outputs},
          random.values(static_cast<std::size_t>(inputs) * outputs, -limit, limit)};
}

void add_layer(const SruSpec& spec, const std::string& key, int inputs, Random& random,
               StateDict& tensors) {
  const int units = spec.output_size();
  const int columns = units * (spec.has_skip_term && inputs != units ? 4 : 3);
  const int projection = spec.projection_size;
  if (projection > 0 && (spec.version_3 || projection < std::min(inputs, units))) {
    tensors[key + (spec.version_3 ? "transform_module.0.weight" : "weight_proj")] =
        random_matrix(inputs, projection, spec.version_3, random);
    tensors[key + (spec.version_3 ? "transform_module.1.weight" : "weight")] =
        random_matrix(projection, columns, spec.version_3, random);
  } else {
    tensors[key + (spec.version_3 ? "transform_module.weight" : "weight")] =
        random_matrix(inputs, columns, spec.version_3, random);
  }
  const double feedback = spec.v1 ? 0 : 0.5;
  tensors[key + "weight_c"] = random_vector(2 * units, -feedback, feedback, random);
  tensors[key + "bias"] = random_vector(2 * units, -1, 1, random);
  tensors[key + "scale_x"] = {{1}, {spec.rescale && spec.has_skip_term ? std::sqrt(3.0F) : 1}};
  if (spec.layer_norm) {
    const int width = spec.normalize_after ? units : inputs;
    tensors[key + "layer_norm.weight"] = random_vector(width, 0.5, 1.5, random);
    tensors[key + "layer_norm.bias"] = random_vector(width, -0.5, 0.5, random);
  }
}

}  // namespace

std::string SruSpec::layer_key(int layer) const {
  return prefix + "rnn_lst." + std::to_string(layer) + ".";
}

std::string SruSpec::arguments() const {
  std::ostringstream json;
  const char* separator = "{";
  const auto add = [&](const char* name, auto value) {
    json << separator << '"' << name << "\": " << std::boolalpha << value;
    separator = ", ";
  };
  add("input_size", input_size);
  add("hidden_size", hidden_size);
  add("num_layers", num_layers);
  add("projection_size", projection_size);
  add("bidirectional", bidirectional);
  add("use_tanh", use_tanh);
  add("has_skip_term", has_skip_term);
  add("layer_norm", layer_norm);
  add("normalize_after", normalize_after);
  add("rescale", rescale);
  add("v1", v1);
  add("proj_input_to_hidden_first", proj_input_to_hidden_first);
  add("nn_rnn_compatible_return", nn_rnn_compatible_return);
  add("batch_first", batch_first);
  return json.str() + "}";
}

SruSpec random_spec(Random& random) {
  SruSpec spec;
  for (bool* flag : {&spec.bidirectional, &spec.use_tanh, &spec.layer_norm, &spec.normalize_after,
                     &spec.rescale, &spec.v1, &spec.proj_input_to_hidden_first,
                     &spec.nn_rnn_compatible_return, &spec.version_3}) {
    *flag = random.flag();
  }
  spec.has_skip_term = random.integer(0, 3) != 0;
  // A norm over one or two values magnifies rounding errors without limit.
  const int narrowest = spec.layer_norm ? 4 : 1;
  spec.hidden_size = random.integer(narrowest, 36);
  spec.input_size = random.integer(0, 2) == 0 ? spec.output_size() : random.integer(narrowest, 40);
  spec.num_layers = random.integer(1, 3);
  spec.projection_size = random.flag() ? random.integer(1, 20) : 0;
  spec.prefix = random.flag() ? "module.encoder." : "";
  return spec;
}

StateDict random_state_dict(const SruSpec& spec, Random& random) {
  StateDict tensors;
  int inputs = spec.input_size;
  if (spec.proj_input_to_hidden_first && inputs != spec.output_size()) {
    tensors[spec.prefix + "input_to_hidden.weight"] =
        random_matrix(inputs, spec.output_size(), true, random);
    inputs = spec.output_size();
  }
  for (int layer = 0; layer < spec.num_layers; ++layer) {
    add_layer(spec, spec.layer_key(layer), inputs, random, tensors);
    inputs = spec.output_size();
  }
  return tensors;
}

SruInputs random_inputs(const SruSpec& spec, int steps, int batch, Random& random) {
  const auto sequences = static_cast<std::size_t>(batch);
  return {.steps = steps,
          .batch = batch,
          .x = random.values(steps * sequences * spec.input_size),
          .c0 = random.values(spec.num_layers * sequences * spec.output_size())};
}

}  // namespace lanemath::test
