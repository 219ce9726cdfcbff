#include "tests/support/rnn_model.h"

#include <cmath>
#include <sstream>

#include "tests/support/outcome.h"

namespace lanemath::test {
namespace {

void add_direction(const RnnSpec& spec, const std::string& suffix, int inputs, Random& random,
                   StateDict& tensors) {
  // A gain of 1 makes the outputs about as large as the inputs.
  const auto add_matrix = [&](const char* name, int rows, int columns, double gain) {
    const double limit = gain * std::sqrt(3.0 / columns);
    tensors[name + suffix] = {{rows, columns}, random.values(rows * columns, -limit, limit)};
  };
  const auto add_vector = [&](const char* name, int size) {
    tensors[name + suffix] = {{size}, random.values(size, -0.5, 0.5)};
  };
  const int rows = spec.gates() * spec.hidden_size;
  add_matrix("weight_ih", rows, inputs, 1);
  // Weak feedback lets rounding errors fade, which keeps the reference's tolerances tight.
  add_matrix("weight_hh", rows, spec.h_size(), 0.4);
  if (spec.proj_size != 0) {
    add_matrix("weight_hr", spec.proj_size, spec.hidden_size, 1);
  }
  if (spec.bias) {
    add_vector("bias_ih", rows);
    add_vector("bias_hh", rows);
  }
  if (spec.peepholes) {
    add_vector("weight_peephole", 3 * spec.hidden_size);
  }
}

}  // namespace

int RnnSpec::gates() const {
  if (cell == LANEMATH_CELL_RNN) {
    return 1;
  }
  return cell == LANEMATH_CELL_LSTM ? 4 : 3;
}

std::string RnnSpec::arguments() const {
  std::ostringstream json;
  json << std::boolalpha << R"({"input_size": )" << input_size << R"(, "hidden_size": )"
       << hidden_size << R"(, "num_layers": )" << num_layers << R"(, "proj_size": )" << proj_size
       << R"(, "bias": )" << bias << R"(, "batch_first": )" << batch_first
       << R"(, "bidirectional": )" << bidirectional << R"(, "reverse": )" << reverse;
  if (cell == LANEMATH_CELL_GRU) {
    json << R"(, "linear_before_reset": )" << linear_before_reset;
  }
  if (cell == LANEMATH_CELL_RNN) {
    json << R"(, "nonlinearity": )" << (relu ? R"("relu")" : R"("tanh")");
  }
  return json.str() + "}";
}

std::string key_suffix(int layer, int direction) {
  return "_l" + std::to_string(layer) + (direction == 0 ? "" : "_reverse");
}

RnnSpec random_rnn_spec(lanemath_cell cell, Random& random) {
  const auto sometimes = [&] { return random.integer(0, 2) == 0; };
  RnnSpec spec{.cell = cell,
               .input_size = random.integer(1, 40),
               .hidden_size = random.integer(1, sometimes() ? 80 : 36),
               .num_layers = random.integer(1, 3),
               .bias = !sometimes(),
               .batch_first = random.flag(),
               .bidirectional = sometimes()};
  spec.reverse = !spec.bidirectional && sometimes();
  if (cell == LANEMATH_CELL_LSTM) {
    spec.proj_size = sometimes() ? random.integer(0, spec.hidden_size - 1) : 0;
    spec.peepholes = sometimes();
  }
  spec.linear_before_reset = cell != LANEMATH_CELL_GRU || random.flag();
  spec.relu = cell == LANEMATH_CELL_RNN && random.flag();
  return spec;
}

StateDict random_state_dict(const RnnSpec& spec, Random& random) {
  StateDict tensors;
  for (int layer = 0; layer < spec.num_layers; ++layer) {
    for (int direction = 0; direction < spec.directions(); ++direction) {
      add_direction(spec, key_suffix(layer, direction),
                    layer == 0 ? spec.input_size : spec.output_size(), random, tensors);
    }
  }
  return tensors;
}

Rnn create_rnn(const StateDict& tensors, const char* arguments, lanemath_precision precision) {
  const std::string json = assuming_defaults(arguments);
  const lanemath_rnn_options options{sizeof options, nullptr, json.c_str(), precision,
                                     LANEMATH_CELL_ANY};
  lanemath_rnn* model = nullptr;
  must_succeed(lanemath_rnn_create(weights_of(tensors).get(), &options, &model));
  return {model, lanemath_rnn_destroy};
}

lanemath_rnn_config config_of(const Rnn& model) {
  lanemath_rnn_config config{};
  config.struct_size = sizeof config;
  must_succeed(lanemath_rnn_get_config(model.get(), &config));
  return config;
}

Recurrent recurrent(const RnnSpec& spec, const StateDict& tensors, lanemath_precision precision) {
  const Rnn model = create_rnn(tensors, spec.arguments().c_str(), precision);
  return {.description = std::to_string(spec.gates()) + " gates, precision " +
                         std::to_string(precision) + (spec.peepholes ? ", peepholes, " : ", ") +
                         spec.arguments(),
          .input_size = spec.input_size,
          .output_size = spec.output_size(),
          .states = spec.num_layers * spec.directions(),
          .h_size = spec.h_size(),
          .c_size = spec.c_size(),
          .batch_first = spec.batch_first,
          .runs_forward = !spec.bidirectional && !spec.reverse,
          .call = [=](const lanemath_rnn_io& io) { return lanemath_rnn_run(model.get(), &io); },
          .workspace_size =
              [=](int64_t steps, int64_t batch) {
                int64_t bytes = 0;
                must_succeed(lanemath_rnn_workspace_size(model.get(), steps, batch, &bytes));
                return bytes;
              }};
}

}  // namespace lanemath::test
