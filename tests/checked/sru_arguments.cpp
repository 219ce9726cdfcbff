// The arguments of sru.SRU's constructor: from the caller, the metadata, the weights or defaults.
#include <lanemath/sru.h>

#include <string>
#include <vector>

#include "tests/support/outcome.h"
#include "tests/support/sru_model.h"

using namespace lanemath::test;

namespace {

std::string file_of(const SruSpec& spec, const std::string& metadata = "{}") {
  Random random(1);
  return to_safetensors(random_state_dict(spec, random), metadata);
}

lanemath_sru_config configure(const SruSpec& spec, const char* arguments = nullptr,
                              const std::string& metadata = "{}") {
  return config_of(create_sru(weights_of(file_of(spec, metadata)), arguments));
}

lanemath_status create(const SruSpec& spec, const char* arguments,
                       const std::string& metadata = "{}") {
  return try_create_sru(weights_of(file_of(spec, metadata)), arguments);
}

}  // namespace

TEST_CASE("a model reports the configuration that it was made with", "[sru]") {
  Random random(2);
  for (int round = 0; round < 40; ++round) {
    const SruSpec spec = random_spec(random);
    const lanemath_precision precision = round % 3;
    const Sru model = create_sru(spec, random_state_dict(spec, random), precision);
    const lanemath_sru_config config = config_of(model);
    CAPTURE(spec.arguments());
    using Values = std::vector<int64_t>;
    CHECK(Values{config.input_size, config.hidden_size, config.output_size, config.num_layers,
                 config.precision, config.bidirectional, config.use_tanh, config.has_skip_term,
                 config.layer_norm, config.normalize_after, config.proj_input_to_hidden_first,
                 config.nn_rnn_compatible_return} ==
          Values{spec.input_size, spec.hidden_size, spec.output_size(), spec.num_layers, precision,
                 spec.bidirectional, spec.use_tanh, spec.has_skip_term, spec.layer_norm,
                 spec.normalize_after, spec.proj_input_to_hidden_first,
                 spec.nn_rnn_compatible_return});
  }
}

TEST_CASE("what the weights show wins over PyTorch's defaults", "[sru]") {
  const SruSpec resizing{.has_skip_term = false, .layer_norm = true, .normalize_after = true};
  const lanemath_sru_config shown = configure(resizing);
  CHECK((!shown.has_skip_term && shown.layer_norm && shown.normalize_after));
  CHECK((!shown.bidirectional && !shown.use_tanh && !shown.nn_rnn_compatible_return));

  SruSpec square = resizing;
  square.input_size = square.hidden_size;
  const lanemath_sru_config hidden = configure(square);
  CHECK((hidden.has_skip_term && hidden.layer_norm && !hidden.normalize_after));

  CHECK(configure({.proj_input_to_hidden_first = true}).proj_input_to_hidden_first);
  CHECK(configure({.projection_size = 5}).projection_size == 5);
  CHECK(configure({.projection_size = 6}, R"({"projection_size": 6})").projection_size == 0);
  CHECK(configure({.projection_size = 6, .version_3 = true}).projection_size == 6);
}

TEST_CASE("the caller overrides the metadata, which overrides the defaults", "[sru]") {
  for (const std::string yes : {"true", "True", "1"}) {
    const std::string metadata = R"({"format": "pt", "use_tanh": ")" + yes + "\"}";
    CHECK(configure({}, nullptr, metadata).use_tanh);
    CHECK(configure({}, R"({"bidirectional": true})", metadata).use_tanh);
    CHECK_FALSE(configure({}, R"({"use_tanh": false})", metadata).use_tanh);
  }
  CHECK(configure({}, R"({"use_tanh": 1})", R"({"use_tanh": "garbage"})").use_tanh);
  CHECK(configure({.prefix = "rnn."}, nullptr,
                  R"({"use_tanh": "False", "rnn.use_tanh": "True", "other.v1": "True"})")
            .use_tanh);
}

TEST_CASE("every argument of the constructor is accepted, as JSON or as Python prints it",
          "[sru]") {
  const SruSpec spec{
      .hidden_size = 3, .projection_size = 5, .bidirectional = true, .rescale = true};
  CHECK(configure(spec, R"({"input_size": 5, "hidden_size": 3, "num_layers": 2, "dropout": 0.1,
      "rnn_dropout": 0, "bidirectional": true, "projection_size": [0, 5], "use_tanh": false,
      "layer_norm": false, "highway_bias": 0.0, "has_skip_term": true, "rescale": true, "v1": false,
      "nn_rnn_compatible_return": false, "proj_input_to_hidden_first": false, "custom_m": null,
      "amp_recurrence_fp16": true, "normalize_after": false, "weight_c_init": 1.0,
      "transform_module": null})")
            .hidden_size == 3);
  CHECK(configure(spec, nullptr, R"json({"hidden_size": "3", "bidirectional": "True",
      "dropout": "1e-05", "projection_size": "(0, 5)", "weight_c_init": "None", "custom_m": "None",
      "v1": "False"})json")
            .hidden_size == 3);
  CHECK(configure({.num_layers = 1, .projection_size = 2}, nullptr,
                  R"json({"projection_size": "(2,)"})json")
            .projection_size == 2);
}

TEST_CASE("an argument that contradicts the weights is refused", "[sru]") {
  struct Case {
    SruSpec spec;
    std::string name;
    std::string value;
    std::string shown;
  };
  const Case cases[] = {
      {{}, "input_size", "6", "5"},
      {{}, "hidden_size", "4", "6"},
      {{}, "hidden_size", "3", "6 units; is bidirectional missing?"},
      {{}, "num_layers", "3", "2"},
      {{.hidden_size = 7}, "bidirectional", "true", "an odd number of units"},
      {{}, "projection_size", "4", "0 in layer 0"},
      {{.version_3 = true}, "projection_size", "9", "0 in layer 0"},
      {{.projection_size = 2}, "projection_size", "[2, 3]", "2 in layer 1"},
      {{.projection_size = 2}, "projection_size", "[2]", "2 layers"},
      {{}, "layer_norm", "true", "that it was false"},
      {{.layer_norm = true}, "layer_norm", "false", "that it was true"},
      {{.layer_norm = true}, "normalize_after", "true", "that it was false"},
      {{}, "has_skip_term", "false", "that it was true"},
      {{.has_skip_term = false}, "has_skip_term", "true", "that it was false"},
      {{.input_size = 6, .rescale = true}, "has_skip_term", "false", "a scale_x of 1.73"},
      {{}, "proj_input_to_hidden_first", "true", "that it was false"},
      {{.proj_input_to_hidden_first = true}, "proj_input_to_hidden_first", "false", "that it was"},
      {{}, "v1", "true", "a weight_c that is not zero in layer 0"},
      {{}, "rescale", "true", "a scale_x of 1"},
      {{.rescale = true}, "rescale", "false", "a scale_x of 1.73"},
      {{.rescale = true}, "highway_bias", "-2.0", "a scale_x of 1.73"},
  };
  for (const auto& [spec, name, value, shown] : cases) {
    const std::string key = R"({")" + name + R"(": )";
    const std::string start = name + " is '" + value + "' in the ";
    check_refusal(create(spec, (key + value + "}").c_str()),
                  start + "arguments, but the weights show " + shown);
    check_refusal(create(spec, nullptr, key + '"' + value + "\"}"),
                  start + "file's metadata, but the weights show " + shown);
  }
}

TEST_CASE("malformed arguments are refused", "[sru]") {
  check_refusal(create({}, R"({"use_tan": true})"), "no argument 'use_tan'; it has input_size,");
  check_refusal(create({}, R"({"use_tanh": 2})"),
                "use_tanh is '2' in the arguments; expected true");
  check_refusal(create({}, R"({"num_layers": -2})"), "expected a whole number");
  check_refusal(create({}, R"({"projection_size": [1, null]})"), "is '[1, null]'");
  check_refusal(create({}, R"({"dropout": {}})"), "expected a number");
  check_refusal(create({}, R"({"v1": false, "v1": false})"), "the key 'v1' twice");
  check_refusal(create({}, "{'use_tanh': True}"), "arguments is not valid JSON at byte 2");
  check_refusal(create({}, "true"), "arguments is not a JSON object");
  check_refusal(create({}, nullptr, R"({"use_tanh": "yes"})"), "'yes' in the file's metadata");
  check_refusal(create({}, nullptr, R"json({"custom_m": "Linear()"})json"), "custom modules",
                LANEMATH_UNSUPPORTED);
}
