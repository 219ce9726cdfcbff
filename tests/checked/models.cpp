// From PyTorch's keys to models and back.
#include <lanemath/models.h>

#include <ctime>
#include <memory>
#include <string>
#include <utility>

#include "tests/support/loading.h"
#include "tests/support/precisions.h"
#include "tests/support/sru_model.h"
#include "tests/support/torch_file.h"

using namespace lanemath::test;

namespace {

template <class Spec = RnnSpec>
StateDict keys_of(const Spec& spec = {}, const std::string& prefix = "") {
  Random random(1);
  StateDict tensors;
  for (auto& [name, tensor] : random_state_dict(spec, random)) {
    tensors[prefix + name] = std::move(tensor);
  }
  return tensors;
}

template <class Spec = RnnSpec>
StateDict copies_under(const std::vector<std::string>& prefixes, const Spec& spec = {}) {
  StateDict tensors;
  for (const std::string& prefix : prefixes) {
    tensors.merge(keys_of(spec, prefix));
  }
  return tensors;
}

StateDict with(StateDict tensors, const std::vector<std::string>& added,
               const std::string& removed = "") {
  std::erase_if(tensors, [&](const auto& entry) {
    return !removed.empty() && entry.first.ends_with(removed);
  });
  for (const std::string& name : added) {
    tensors[name] = {{2, 2}, {1, 2, 3, 4}};
  }
  return tensors;
}

using LoadedLinear = std::unique_ptr<lanemath_linear, void (*)(lanemath_linear*)>;

LoadedLinear load_linear(const Weights& weights, const char* prefix,
                         lanemath_precision precision = LANEMATH_PRECISION_F32) {
  const lanemath_linear_options options{sizeof options, precision, LANEMATH_IDENTITY};
  lanemath_linear* layer = nullptr;
  must_succeed(lanemath_linear_load(weights.get(), prefix, &options, &layer));
  return {layer, lanemath_linear_destroy};
}

Weights saved(const LoadedLinear& layer) {
  lanemath_weights* weights = nullptr;
  must_succeed(lanemath_linear_get_weights(layer.get(), &weights));
  return Weights(weights);
}

lanemath_status try_linear(const Weights& weights, const char* prefix = nullptr) {
  lanemath_linear* layer = nullptr;
  const lanemath_status status = lanemath_linear_load(weights.get(), prefix, nullptr, &layer);
  lanemath_linear_destroy(layer);
  return status;
}

Weights select(const Weights& weights, const char* prefix) {
  lanemath_weights* selected = nullptr;
  must_succeed(lanemath_weights_select(weights.get(), prefix, &selected));
  return Weights(selected);
}

// The metadata of a saved module.
std::string of_class(const std::string& prefix, const std::string& name,
                     const std::string& more = "") {
  return R"({")" + prefix + R"(__class__": "\")" + name + R"(\"")" + more + "}";
}

std::vector<float> outputs_of(const Rnn& model) {
  const lanemath_rnn_config config = config_of(model);
  lanemath_rnn_io io{};
  io.struct_size = sizeof io;
  io.steps = 4;
  io.batch = 3;
  const std::vector<float> x = Random(2).values(io.steps * io.batch * config.input_size);
  std::vector<float> y(io.steps * io.batch * config.output_size);
  io.x = x.data();
  io.y = y.data();
  must_succeed(lanemath_rnn_run(model.get(), &io));
  return y;
}

}  // namespace

TEST_CASE("a prefix may leave out leading parts and wrappers, if that leaves one match",
          "[models]") {
  const std::vector<std::string> prefixes = {
      "rnn.",     "ema.rnn.", "state_dict.module.net._orig_mod.enc.module.", "a.twin.", "b.twin.",
      "dotless_", "module."};
  const StateDict rnns = copies_under(prefixes);
  const StateDict srus = copies_under(prefixes, SruSpec{});
  StateDict linears;
  for (std::size_t index = 0; index < prefixes.size(); ++index) {
    linears[prefixes[index] + "weight"] = {{1, 1}, {static_cast<float>(index)}};
  }

  const std::pair<const char*, int> choices[] = {
      {"rnn", 0},    {"rnn.", 0},           {"ema.rnn", 1},  {"enc", 2}, {"net.enc.", 2},
      {"b.twin", 4}, {"module.net.enc", 2}, {"dotless_", 5}, {"", 6}};
  for (const auto& [wanted, index] : choices) {
    CAPTURE(wanted);
    CHECK(config_of(load(weights_of(rnns), {wanted})).prefix == prefixes[index]);
    CHECK(config_of(create_sru(weights_of(srus), nullptr, wanted)).prefix == prefixes[index]);
    CHECK(values_of(saved(load_linear(weights_of(linears), wanted)), "weight").front() == index);
  }

  const std::pair<const char*, const char*> refusals[] = {
      {nullptr, "there are 7 "},
      {"twin", "choose one by its prefix: 'a.twin.', 'b.twin.'"},
      {"nn", "under the prefix 'nn'"},
      {"net", "under the prefix 'net'"},
      {"x.rnn", "found 'a.twin.', "}};
  for (const auto& [wanted, cause] : refusals) {
    lanemath_linear* layer = nullptr;
    check_refusal(try_load(weights_of(rnns), {wanted}), cause);
    check_refusal(try_create_sru(weights_of(srus), nullptr, wanted), cause);
    check_refusal(lanemath_linear_load(weights_of(linears).get(), wanted, nullptr, &layer), cause);
  }
}

TEST_CASE("the expected cell narrows the choice, and a wrong one is named with its loader",
          "[models]") {
  StateDict tensors = keys_of(RnnSpec{}, "a.");
  tensors.merge(keys_of(RnnSpec{.cell = LANEMATH_CELL_GRU}, "b."));
  tensors.merge(keys_of(SruSpec{}, "c."));
  tensors.merge(keys_of(RnnSpec{.cell = LANEMATH_CELL_GRU}, "deep.a."));
  const Weights weights = weights_of(tensors);

  CHECK_THAT(config_of(load(weights, {.cell = LANEMATH_CELL_LSTM})).prefix, Catch::Equals("a."));
  CHECK_THAT(config_of(create_sru(weights)).prefix, Catch::Equals("c."));
  check_refusal(try_load(weights, {.prefix = "b", .cell = LANEMATH_CELL_LSTM}),
                "'b.' is a GRU, not an LSTM; load it with lanemath.GRU");
  check_refusal(try_load(weights, {.prefix = "a", .cell = LANEMATH_CELL_GRU}), "'a.' is an LSTM");
  check_refusal(try_load(weights, {.cell = LANEMATH_CELL_RNN}), "not a plain RNN");
  check_refusal(try_load(weights, {"c"}), "lanemath_sru_create");
  check_refusal(try_create_sru(weights, nullptr, "a"), "lanemath_rnn_create");
  check_refusal(try_load(weights_of(with({}, {"fc.weight"}))),
                "no recurrent model among the 1 tensors");
}

TEST_CASE("metadata reaches the model that it names, under any wrappers", "[models]") {
  const auto flag = [](const std::vector<std::string>& prefixes, const std::string& metadata) {
    const auto file = [&](const StateDict& tensors, const std::string& name) {
      std::string json = metadata;
      for (std::size_t at = 0; (at = json.find('?')) != std::string::npos;) {
        json.replace(at, 1, name);
      }
      return to_safetensors(tensors, json);
    };
    const std::string rnn = file(copies_under(prefixes), "batch_first");
    const std::string sru = file(copies_under(prefixes, SruSpec{}), "use_tanh");
    const int32_t value = config_of(load(weights_of(rnn), {prefixes[0].c_str()})).batch_first;
    CHECK(config_of(create_sru(weights_of(sru), nullptr, prefixes[0].c_str())).use_tanh == value);
    return value == 1;
  };
  CHECK(flag({"module.rnn."}, R"({"rnn.?": "true"})"));
  CHECK(flag({"state_dict._orig_mod.net.rnn._orig_mod."}, R"({"net.rnn.?": "True"})"));
  CHECK(flag({"rnn."}, R"({"module.rnn.?": "true"})"));
  CHECK(flag({"ema.rnn.", "model.rnn."}, R"({"rnn.?": "true"})"));
  CHECK(flag({"rnn."}, R"({"?": "true"})"));
  CHECK(flag({"module.rnn."}, R"({"?": "false", "rnn.?": "true"})"));
  CHECK_FALSE(flag({"decoder.rnn.", "module.rnn."}, R"({"rnn.?": "true"})"));
  CHECK_FALSE(flag({"rnn."}, R"({"nn.?": "true", "other.?": "true"})"));

  const std::string module = to_safetensors(
      keys_of({}, "rnn."), of_class("rnn.", "torch.nn.LSTM", R"(, "batch_first": "true")"));
  CHECK(config_of(load(weights_of(module))).batch_first == 0);
}

TEST_CASE("an enclosing model's sizes are not held against the model inside", "[models]") {
  const std::string outer =
      R"({"hidden_size": "768", "num_layers": "12", "dropout": "none", "bias": "zero", "reverse": "true"})";
  CHECK(config_of(load(weights_of(to_safetensors(keys_of({}, "rnn."), outer)))).reverse == 0);
  CHECK(try_create_sru(weights_of(to_safetensors(keys_of(SruSpec{}, "rnn."), outer))) ==
        LANEMATH_OK);

  const auto lstm = [](const char* prefix, const char* metadata) {
    return try_load(weights_of(to_safetensors(keys_of({}, prefix), metadata)));
  };
  CHECK(lstm("net.rnn.", R"({"rnn.num_layers": "12"})") == LANEMATH_OK);
  check_refusal(lstm("module.", R"({"num_layers": "12"})"), "but the weights show 1");
  check_refusal(lstm("rnn.", R"({"rnn.num_layers": "12"})"), "but the weights show 1");
  check_refusal(lstm("rnn.", R"({"batch_first": "maybe"})"), "expected true or false");

  const std::string halved = to_safetensors(keys_of(SruSpec{}, "rnn."), R"({"hidden_size": "3"})");
  check_refusal(try_create_sru(weights_of(halved)), "is bidirectional missing?");
  CHECK(try_create_sru(weights_of(halved), R"({"bidirectional": false})") == LANEMATH_OK);
}

TEST_CASE("an SRU takes batch_first from the caller, and not from plain metadata", "[models]") {
  const std::string file = to_safetensors(keys_of(SruSpec{}), R"({"batch_first": "true"})");
  CHECK(config_of(create_sru(weights_of(file))).batch_first == 0);
  CHECK(config_of(create_sru(weights_of(file), R"({"batch_first": true})")).batch_first == 1);
}

TEST_CASE("a saved SRU's cells give the arguments that it does not keep itself", "[models]") {
  const auto file = [](const std::string& name, const char* first, const char* second) {
    return to_safetensors(keys_of(SruSpec{.input_size = 6, .layer_norm = true}),
                          R"({"rnn_lst.0.)" + name + R"(": ")" + first + R"(", "rnn_lst.1.)" +
                              name + R"(": ")" + second + "\"}");
  };
  CHECK(config_of(create_sru(weights_of(file("activation_type", "1", "1")))).use_tanh == 1);
  CHECK(config_of(create_sru(weights_of(file("has_skip_term", "false", "false")))).has_skip_term ==
        0);
  CHECK(
      config_of(create_sru(weights_of(file("normalize_after", "true", "true")))).normalize_after ==
      1);
  CHECK(try_create_sru(weights_of(file("layer_norm.eps", "1e-05", "1e-05"))) == LANEMATH_OK);
  check_refusal(try_create_sru(weights_of(file("activation_type", "1", "0"))), "differs",
                LANEMATH_UNSUPPORTED);
  check_refusal(try_create_sru(weights_of(file("activation_type", "2", "2"))),
                "activation_type is '2'", LANEMATH_UNSUPPORTED);
  check_refusal(try_create_sru(weights_of(file("layer_norm.eps", "0.001", "0.001"))), "eps",
                LANEMATH_UNSUPPORTED);
}

TEST_CASE("a saved RNN's mode gives its nonlinearity", "[models]") {
  const StateDict tensors = keys_of(RnnSpec{.cell = LANEMATH_CELL_RNN}, "rnn.");
  const std::string file = to_safetensors(tensors, R"({"rnn.mode": "\"RNN_RELU\""})");
  CHECK(config_of(load(weights_of(file))).relu == 1);
}

TEST_CASE("a traced module's code gives its arguments", "[models]") {
  const std::string file = recorded_checkpoint("trace.pt");
  const Weights weights = weights_of(file);
  const auto summary = [&](const char* prefix) {
    const Rnn model = load(weights, {prefix});
    const lanemath_rnn_config config = config_of(model);
    return std::string(config.relu ? "relu " : "") + (config.batch_first ? "batch_first " : "") +
           config.assumed;
  };
  CHECK(summary("relu") == "relu batch_first {}");
  CHECK(summary("tanh") == "{}");
  CHECK(summary("lstm") == "batch_first {}");
  CHECK(summary("cell") == "relu {}");
  CHECK(summary("packed") == R"({"batch_first": false})");
}

TEST_CASE("the only linear layer beside an SRU needs no prefix", "[models]") {
  StateDict tensors = keys_of(SruSpec{}, "rnn.");
  tensors["rnn.input_to_hidden.weight"] = {{1, 1}, {3}};
  tensors["rnn.tail.weight"] = {{1, 1}, {7}};
  const Weights weights = weights_of(tensors);
  CHECK(values_of(saved(load_linear(weights, nullptr)), "weight").front() == 7);
  CHECK(values_of(saved(load_linear(weights, "input_to_hidden")), "weight").front() == 3);
}

TEST_CASE("a prefix of very many parts loads in little time", "[models][long]") {
  std::string prefix;
  for (int part = 0; part < 100'000; ++part) {
    prefix += "a.";
  }
  const std::string file = to_safetensors(keys_of({}, prefix), R"({"a.batch_first": "true"})");
  CHECK(config_of(load(weights_of(file), {"a"})).batch_first == 1);
}

TEST_CASE("ten times the models take about ten times as long to list", "[models][long]") {
  const auto seconds_to_list = [](int count) {
    StateDict tensors;
    std::string metadata = R"({"batch_first": "true")";
    for (int index = 0; index < count; ++index) {
      const std::string prefix = "net." + std::to_string(index) + ".rnn.";
      tensors[prefix + "weight_ih_l0"] = tensors[prefix + "weight_hh_l0"] = {{1, 1}, {1}};
      metadata += ", \"" + prefix + R"(nonlinearity": "relu")";
    }
    const std::string file = to_safetensors(tensors, metadata + "}");
    const Weights weights = weights_of(file);
    const std::clock_t start = std::clock();
    CHECK(std::ssize(models_in(weights)) == count);
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  constexpr double kClockTick = 0.02;
  CHECK(seconds_to_list(20'000) < 30 * (seconds_to_list(2'000) + kClockTick));
}

TEST_CASE("a model reports just the arguments that it had to assume", "[models]") {
  const auto rnn = [](const RnnSpec& spec, const char* arguments = nullptr) {
    return std::string(
        config_of(load(weights_of(keys_of(spec)), {.arguments = arguments})).assumed);
  };
  CHECK(rnn({}) == R"({"batch_first": false})");
  CHECK(rnn({}, R"({"batch_first": false})") == "{}");
  CHECK(rnn({.cell = LANEMATH_CELL_RNN}) == R"({"batch_first": false, "nonlinearity": "tanh"})");
  CHECK(rnn({.cell = LANEMATH_CELL_RNN}, R"({"batch_first": 1, "nonlinearity": "tanh"})") == "{}");

  const auto sru = [](const SruSpec& spec, const char* arguments = nullptr) {
    return std::string(config_of(create_sru(weights_of(keys_of(spec)), arguments)).assumed);
  };
  CHECK(sru({.layer_norm = true}) == R"({"bidirectional": false, "use_tanh": false})");
  CHECK(sru({.hidden_size = 7}) == R"({"use_tanh": false})");
  CHECK(sru({}, R"({"hidden_size": 6, "use_tanh": true})") == "{}");
  CHECK(sru({}, R"({"bidirectional": true, "use_tanh": true})") ==
        R"({"nn_rnn_compatible_return": false})");
  CHECK(sru({.hidden_size = 5, .layer_norm = true}) ==
        R"({"use_tanh": false, "has_skip_term": true, "normalize_after": false})");
  CHECK(sru({.hidden_size = 5, .rescale = true}) == R"({"use_tanh": false})");
}

TEST_CASE("an argument that changes the results is never guessed", "[models]") {
  constexpr const char* kStrict = R"({"assume_defaults": false})";
  const StateDict rnn_keys = keys_of(RnnSpec{.cell = LANEMATH_CELL_RNN});
  const Weights rnn = weights_of(rnn_keys);
  lanemath_rnn* handle = nullptr;
  for (const char* words : {"gave: nonlinearity.", R"(nonlinearity="tanh")",
                            R"({"nonlinearity": "tanh"})", "assume_defaults=True"}) {
    check_refusal(lanemath_rnn_create(rnn.get(), nullptr, &handle), words);
  }
  CHECK(handle == nullptr);
  CHECK(try_load(rnn, {.arguments = R"({"assume_defaults": 0, "nonlinearity": "relu"})"}) ==
        LANEMATH_OK);
  check_refusal(try_load(rnn, {.arguments = R"({"assume_defaults": "yes"})"}), "true or false");

  // A call in C names its steps and its batch.
  const Rnn lstm = load(weights_of(keys_of()), {.arguments = kStrict});
  CHECK(config_of(lstm).assume_defaults == 0);
  CHECK(config_of(lstm).is_cell == 0);
  CHECK(config_of(load(rnn)).assume_defaults == 1);

  const auto sru = [](const SruSpec& spec, const std::string& more = "") {
    const std::string arguments = R"({"assume_defaults": false)" + more + "}";
    return try_create_sru(weights_of(keys_of(spec)), arguments.c_str());
  };
  check_refusal(sru({}), "bidirectional=False, use_tanh=False\n");
  check_refusal(sru({.hidden_size = 5, .layer_norm = true}),
                R"({"has_skip_term": true, "normalize_after": false, "use_tanh": false})");
  check_refusal(sru({}, R"(, "bidirectional": true, "use_tanh": true)"),
                "gave: nn_rnn_compatible_return.");
  CHECK(sru({.hidden_size = 7}, R"(, "use_tanh": false)") == LANEMATH_OK);
}

TEST_CASE("a file's own assume_defaults counts only among saved arguments", "[models]") {
  const auto create = [](const std::string& metadata) {
    const std::string file = to_safetensors(keys_of(SruSpec{}), metadata);
    lanemath_sru* model = nullptr;
    const lanemath_status status = lanemath_sru_create(weights_of(file).get(), nullptr, &model);
    lanemath_sru_destroy(model);
    return status;
  };
  check_refusal(create(R"({"assume_defaults": "true"})"), "use_tanh");
  CHECK(create(R"({"lanemath.arguments": "{\"assume_defaults\": true}"})") == LANEMATH_OK);
  CHECK(create(R"({"use_tanh": "true", "bidirectional": "false"})") == LANEMATH_OK);
}

TEST_CASE("an argument that the cell lacks or the weights contradict is refused", "[models]") {
  const StateDict tensors = keys_of(RnnSpec{.proj_size = 2, .bidirectional = true});
  const std::pair<const char*, const char*> refusals[] = {
      {R"({"input_size": 4})", "input_size is '4' in the arguments, but the weights show 5"},
      {R"({"hidden_size": 2})", "show 6"},
      {R"({"num_layers": 2})", "show 1"},
      {R"({"proj_size": 0})", "show 2"},
      {R"({"bias": false})", "show that it was true"},
      {R"({"bidirectional": false})", "show that it was true"},
      {R"({"reverse": true})", "show two directions"},
      {R"({"nonlinearity": "relu"})", "LSTM has no argument 'nonlinearity'"},
      {R"({"linear_before_reset": false})", "LSTM has no argument"}};
  for (const auto& [arguments, cause] : refusals) {
    check_refusal(try_load(weights_of(tensors), {.arguments = arguments}), cause);
  }
  check_refusal(try_load(weights_of(keys_of(RnnSpec{.cell = LANEMATH_CELL_RNN})),
                         {.arguments = R"({"nonlinearity": "gelu"})"}),
                "expected 'tanh' or 'relu'");
  CHECK(try_load(weights_of(tensors),
                 {.arguments = R"({"dropout": 0.5, "device": "cuda", "dtype": null})"}) ==
        LANEMATH_OK);
}

TEST_CASE("each tensor of a model is needed, in its shape and finite", "[models]") {
  const StateDict whole =
      keys_of(RnnSpec{.num_layers = 2, .proj_size = 4, .bidirectional = true}, "rnn.");
  for (const auto& [name, tensor] : whole) {
    CAPTURE(name);
    StateDict tensors = whole;
    tensors[name].values.back() = kInfinity;
    check_refusal(try_load(weights_of(tensors)), name + "' is not finite");
    tensors[name].shape.push_back(1);
    check_refusal(try_load(weights_of(tensors)), name + "' has shape");
    tensors.erase(name);
    check_refusal(try_load(weights_of(tensors)), name + "' is missing");
  }
  const StateDict deep = keys_of(RnnSpec{.num_layers = 3});
  check_refusal(try_load(weights_of(with(deep, {}, "_l1"))), "'weight_ih_l1' is missing");
  check_refusal(try_load(weights_of(with(deep, {}, "_l0"))), "'weight_ih_l0' is missing");
  check_refusal(try_load(weights_of(with(deep, {"bias_hh_l4000000000"}))),
                "'weight_ih_l3' is missing");
  check_refusal(try_load(weights_of(with(deep, {"bias_ih_l2_reverse"}))),
                "'weight_ih_l0_reverse' is missing");

  StateDict two_gates = deep;
  two_gates["weight_hh_l0"].shape = {12, 6};
  check_refusal(try_load(weights_of(two_gates)), "has shape [12, 6]; expected [6 or 18 or 24, 6]");
}

TEST_CASE("what stands in for a weight is refused by name", "[models]") {
  struct Case {
    std::vector<std::string> added;
    std::string removed;
    std::string cause;
  };
  const Case cases[] = {
      {{"weight_hh_l0_g", "weight_hh_l0_v"},
       "weight_hh_l0",
       "weight_hh_l0_g' comes from weight norm"},
      {{"parametrizations.weight_ih_l0.original0"}, "weight_ih_l0", "remove_parametrizations"},
      {{"weight_ih_l0_mask", "weight_ih_l0_orig"}, "weight_ih_l0", "pruning"},
      {{"weight_hh_l0_orig", "weight_hh_l0_u", "weight_hh_l0_v"}, "weight_hh_l0", "spectral norm"},
      {{"weight_hh_l0_raw"}, "", "weight_hh_l0_raw' comes from weight drop"},
      {{"weight_hh_l0_scale"}, "", "quantisation"},
      {{"_all_weight_values.0.param"}, "_l0", "quantised"},
      {{"_packed_weight_ih"}, "_l0", "quantised"},
      {{"weight_ch_l0"}, "", "weight_ch_l0' is no part of a standard torch.nn.LSTM"},
      {{"weight_ih"}, "", "weight_ih' is no part"},
      {{"weight_ih_l00"}, "", "weight_ih_l00' is no part"},
      {{"lora_A.weight"}, "", "lora_A.weight' is no part"}};
  for (const std::string prefix : {"", "net.rnn."}) {
    for (Case altered : cases) {
      for (std::string& name : altered.added) {
        name.insert(0, prefix);
      }
      const StateDict tensors = with(keys_of({}, prefix), altered.added, altered.removed);
      check_refusal(try_load(weights_of(tensors)), altered.cause, LANEMATH_UNSUPPORTED);
    }
  }
  // The wrapper keeps the true weight, and the model inside one with some of it dropped.
  check_refusal(try_load(weights_of(with(keys_of({}, "rnn.module."), {"rnn.weight_hh_l0_raw"}))),
                "weight drop", LANEMATH_UNSUPPORTED);

  const StateDict sru = keys_of(SruSpec{}, "rnn.");
  check_refusal(try_create_sru(weights_of(with(sru, {"rnn.ln_lst.0.weight"}))), "ln_lst",
                LANEMATH_UNSUPPORTED);
  check_refusal(try_create_sru(weights_of(with(sru, {"rnn.rnn_lst.1.weight_g"}, "1.weight"))),
                "weight norm", LANEMATH_UNSUPPORTED);
}

TEST_CASE("other tensors may stand beside a model, but not inside it", "[models]") {
  CHECK(try_load(weights_of(with(keys_of(), {"head.weight", "norm.bias", "x"}))) == LANEMATH_OK);
  CHECK(try_load(weights_of(
            with(keys_of({}, "rnn."), {"rnn2.gain", "moments.rnn.weight_ih_l0.exp_avg"}))) ==
        LANEMATH_OK);
  check_refusal(try_load(weights_of(with(keys_of({}, "rnn."), {"rnn.norm.weight"}))),
                "'rnn.norm.weight' is no part", LANEMATH_UNSUPPORTED);

  StateDict cell;
  for (const auto& [name, tensor] : keys_of()) {
    cell[name.substr(0, name.rfind("_l0"))] = tensor;
  }
  const Rnn model = load(weights_of(cell));
  check_holds(saved(model), cell);
  CHECK(config_of(model).is_cell == 1);
  CHECK_THAT(config_of(model).assumed, Catch::Equals("{}"));
  for (const std::string stranger :
       {"bias", "peephole_i", "layer_norm.weight", "scale", "scale_weight"}) {
    const std::string cause = "'" + stranger + "' is no part";
    check_refusal(try_load(weights_of(with(cell, {stranger}))), cause, LANEMATH_UNSUPPORTED);
    check_refusal(try_load(weights_of(with(keys_of(), {stranger}))), cause, LANEMATH_UNSUPPORTED);
  }
  StateDict learned = keys_of();
  learned["h0"] = {{1, 6}, std::vector<float>(6)};
  check_refusal(try_load(weights_of(learned)), "'h0' is no part", LANEMATH_UNSUPPORTED);
  check_refusal(try_load(weights_of(with(cell, {"gate.weight"}))), "is no part",
                LANEMATH_UNSUPPORTED);
  for (const std::string prefix : {"", "head.", "fc_"}) {
    for (const char* stranger : {"scale", "scale_weight"}) {
      check_refusal(
          try_linear(weights_of(with({}, {prefix + "weight", prefix + stranger})), prefix.c_str()),
          "is no part", LANEMATH_UNSUPPORTED);
    }
  }
}

TEST_CASE("an SRU whose layers were compiled one by one loads", "[models]") {
  StateDict tensors;
  for (const auto& [name, tensor] : keys_of(SruSpec{})) {
    tensors[std::string(name).insert(std::size("rnn_lst.0.") - 1, "_orig_mod.")] = tensor;
  }
  Random random(3);
  const SruInputs inputs = random_inputs(SruSpec{}, 3, 2, random);
  CHECK(same_bits(run_sru(create_sru(weights_of(tensors)), inputs),
                  run_sru(create_sru(weights_of(keys_of(SruSpec{}))), inputs)));
}

TEST_CASE("a set lists its models, with the problems of those that cannot be loaded", "[models]") {
  StateDict tensors =
      keys_of(RnnSpec{.num_layers = 2, .proj_size = 4, .bidirectional = true}, "a.");
  tensors["a.weight_hh_l1"].values[0] = kNan;  // which only packing would see
  tensors.merge(keys_of(SruSpec{.hidden_size = 7}, "b."));
  tensors.merge(with(keys_of(RnnSpec{.cell = LANEMATH_CELL_GRU}, "c."), {}, "bias_hh_l0"));
  tensors = with(tensors, {"d._all_weight_values.0.param", "head.weight"});
  const Weights weights = weights_of(tensors);

  REQUIRE(prefixes_in(weights) == "a. b. c. d. ");
  const std::vector<lanemath_model_info> models = models_in(weights);
  const auto facts = [](const lanemath_model_info& m) {
    return std::vector<int64_t>{m.cell,       m.input_size,    m.hidden_size,       m.output_size,
                                m.num_layers, m.bidirectional, m.problem != nullptr};
  };
  CHECK(facts(models[0]) == std::vector<int64_t>{LANEMATH_CELL_LSTM, 5, 6, 8, 2, 1, 0});
  CHECK(facts(models[1]) == std::vector<int64_t>{LANEMATH_CELL_SRU, 5, 7, 7, 2, 0, 0});
  REQUIRE(facts(models[2]) == std::vector<int64_t>{LANEMATH_CELL_GRU, 0, 0, 0, 0, 0, 1});
  REQUIRE(facts(models[3]) == std::vector<int64_t>{LANEMATH_CELL_ANY, 0, 0, 0, 0, 0, 1});
  CHECK_THAT(models[1].assumed, Catch::Equals(R"({"use_tanh": false})"));
  CHECK_THAT(models[2].problem, Contains("'c.bias_hh_l0' is missing"));
  CHECK_THAT(models[3].problem, Contains("quantised"));

  lanemath_model_info info = models[0];
  check_refusal(lanemath_weights_model_at(weights.get(), 4, &info),
                "the set has 4 recurrent models");
  check_refusal(lanemath_weights_model_at(weights.get(), -1, &info), "index is -1");
  check_refusal(lanemath_weights_model_at(weights.get(), 0, nullptr), "info is null");
  check_refusal(lanemath_weights_model_at(nullptr, 0, &info), "weights is null");
  check_refusal(lanemath_weights_model_count(weights.get(), nullptr), "count is null");
  CHECK(models_in(weights_of(StateDict{})).empty());
}

TEST_CASE("an LSTM, GRU or RNN gives back weights that make the same model", "[models]") {
  Random random(4);
  for (int round = 0; round < 12; ++round) {
    RnnSpec spec = random_rnn_spec(kRnnCells[round % 3], random);
    spec.input_size += round % 2 * 20;  // as narrow matrices stay in f32
    spec.hidden_size += round % 2 * 32;
    const std::string arguments = round < 9 ? spec.arguments() : "{}";
    CAPTURE(spec.arguments());
    const StateDict tensors = random_state_dict(spec, random);
    for (const lanemath_precision precision : kPrecisions) {
      Rnn model =
          load(weights_of(tensors), {.arguments = arguments.c_str(), .precision = precision});
      const std::vector<float> outputs = outputs_of(model);
      const std::string assumed = config_of(model).assumed;
      const Weights weights = saved(std::exchange(model, nullptr));
      const Rnn copy = load(weights, {.precision = precision});
      CHECK(same_bits(outputs_of(copy), outputs));
      CHECK(config_of(copy).assumed == assumed);
      if (precision == LANEMATH_PRECISION_F32) {
        check_holds(weights, tensors);
      }
    }
  }
  lanemath_weights* weights = nullptr;
  check_refusal(lanemath_rnn_get_weights(nullptr, &weights), "model is null");
  check_refusal(lanemath_rnn_get_weights(load(weights_of(keys_of())).get(), nullptr),
                "weights is null");
}

TEST_CASE("an SRU gives back weights that make the same model", "[models]") {
  Random random(5);
  for (int round = 0; round < 30; ++round) {
    SruSpec spec = random_spec(random);
    spec.batch_first = round % 2 == 0;
    const std::string arguments = spec.batch_first || spec.bidirectional ? spec.arguments() : "{}";
    CAPTURE(arguments);
    const lanemath_precision precision = kPrecisions[round % 3];
    const Sru model = create_sru(weights_of(random_state_dict(spec, random)), arguments.c_str(),
                                 nullptr, precision);
    lanemath_weights* weights = nullptr;
    must_succeed(lanemath_sru_get_weights(model.get(), &weights));
    const Sru copy = create_sru(Weights(weights), nullptr, nullptr, precision);

    const SruInputs inputs = random_inputs(spec, 4, 3, random);
    CHECK(same_bits(run_sru(copy, inputs), run_sru(model, inputs)));
    CHECK(config_of(copy).assumed == std::string(config_of(model).assumed));
    CHECK(config_of(copy).batch_first == spec.batch_first);
  }
}

TEST_CASE("a linear layer loads from a set, and gives its weights back", "[models]") {
  Random random(6);
  const StateDict layer = {{"weight", {{19, 37}, random.values(19 * 37)}},
                           {"bias", {{19}, random.values(19)}}};
  StateDict tensors = {{"conv.weight", {{19, 37, 1}, layer.at("weight").values}},
                       {"conv.bias", {{1, 19}, layer.at("bias").values}},
                       {"norm.weight", {{2}, {1, 1}}},
                       {"wide.weight", {{1, 1, 3}, {1, 2, 3}}}};
  check_holds(saved(load_linear(weights_of(tensors), nullptr)), layer);

  const std::vector<float> x = random.values(3 * 37);
  const auto run = [&](const LoadedLinear& linear) {
    std::vector<float> y(3 * 19);
    must_succeed(lanemath_linear_run(linear.get(), 3, x.data(), y.data()));
    return y;
  };
  for (const lanemath_precision precision : kPrecisions) {
    const LoadedLinear original = load_linear(weights_of(layer), "", precision);
    CHECK(same_bits(run(load_linear(saved(original), nullptr, precision)), run(original)));
  }

  tensors =
      with(tensors, {"a.weight", "a.bias", "b.weight", "b.bias_mask", "c.weight_g", "c.weight_v",
                     "d._packed_params._packed_params.0", "e.weight", "e.lora_A"});
  const auto refused = [&](const char* prefix) {
    lanemath_linear* handle = nullptr;
    return lanemath_linear_load(weights_of(tensors).get(), prefix, nullptr, &handle);
  };
  check_refusal(refused("norm"), "'norm.weight' has shape [2]");
  check_refusal(refused("wide"), "'wide.weight' has shape [1, 1, 3]");
  check_refusal(refused("a"), "'a.bias' has shape [2, 2]; expected [2]");
  check_refusal(refused("b"), "pruning", LANEMATH_UNSUPPORTED);
  check_refusal(refused("c"), "weight norm", LANEMATH_UNSUPPORTED);
  check_refusal(refused("d"), "quantised", LANEMATH_UNSUPPORTED);
  check_refusal(refused("e"), "'e.lora_A' is no part", LANEMATH_UNSUPPORTED);
  tensors.clear();
  check_refusal(refused(nullptr), "no linear layer among the 0 tensors");
}

TEST_CASE("a saved module of another class is refused, whatever its keys", "[models]") {
  const auto lstm = [](const std::string& metadata) {
    return try_load(weights_of(to_safetensors(keys_of({}, "rnn."), metadata)));
  };
  CHECK(lstm(of_class("rnn.", "torch.nn.modules.rnn.LSTM")) == LANEMATH_OK);
  CHECK(lstm(of_class("rnn.", "__torch__.torch.nn.modules.rnn.___torch_mangle_3.LSTM")) ==
        LANEMATH_OK);
  check_refusal(lstm(of_class("rnn.", "__main__.LSTM")), "the class '__main__.LSTM'",
                LANEMATH_UNSUPPORTED);
  check_refusal(lstm(R"({"rnn.__hooks__": "true"})"), "has hooks", LANEMATH_UNSUPPORTED);
  for (const char* prefix : {"", "rnn_lst.1."}) {
    check_refusal(
        try_create_sru(weights_of(to_safetensors(keys_of(SruSpec{}), of_class(prefix, "net.Own")))),
        "the class 'net.Own'", LANEMATH_UNSUPPORTED);
  }

  const auto linear = [](const std::string& name, const std::string& more = "") {
    return try_linear(
        weights_of(to_safetensors(with({}, {"a.weight"}), of_class("a.", name, more))));
  };
  CHECK(linear("torch.nn.modules.linear.Linear") == LANEMATH_OK);
  const std::string conv = "torch.nn.modules.conv.Conv2d";
  CHECK(linear(conv, R"(, "a.groups": "1", "a.stride": "[1,1]", "a.padding": "\"same\"")") ==
        LANEMATH_OK);
  check_refusal(linear(conv, R"(, "a.groups": "11")"), "has groups '11'", LANEMATH_UNSUPPORTED);
  check_refusal(linear(conv, R"(, "a.stride": "[1,2]")"), "has stride", LANEMATH_UNSUPPORTED);
  const std::string embedding = "torch.nn.modules.sparse.Embedding";
  for (const char* name : {embedding.c_str(), "torch.nn.modules.conv.ConvTranspose1d",
                           "transformers.pytorch_utils.Conv1D"}) {
    check_refusal(linear(name), name, LANEMATH_UNSUPPORTED);
  }
  const std::string both = to_safetensors(
      {{"a.weight", {{1, 1}, {3}}}, {"b.weight", {{1, 1}, {7}}}}, of_class("a.", embedding));
  CHECK(values_of(saved(load_linear(weights_of(both), nullptr)), "weight").front() == 7);
}

TEST_CASE("a prefix means the same submodule to every loader", "[models]") {
  StateDict tensors = with(keys_of({}, "net.rnn."), {"head.0.weight", "net.head.weight", "rnn.gain",
                                                     "net.module.tail.weight"});
  const std::string file = to_safetensors(tensors, R"({"net.rnn.batch_first": "true"})");
  const Weights weights = weights_of(file);
  CHECK(names_of(select(weights, "head")) == "0.weight ");
  check_refusal(try_linear(weights, "head"), "If you mean 'net.head.'");
  check_refusal(try_load(weights, {"rnn"}), "If you mean 'net.rnn.'");
  CHECK(try_linear(weights, "net.head") == LANEMATH_OK);
  CHECK(names_of(select(weights, "net.tail")) == "weight ");
  CHECK(names_of(select(weights, "")) == names_of(weights));
  CHECK(config_of(load(select(weights, "net"))).batch_first == 1);
  CHECK(metadata_of(select(weights, "head")) == "{}");

  lanemath_weights* selected = nullptr;
  check_refusal(lanemath_weights_select(weights.get(), "ead", &selected),
                "no tensor's name has the prefix 'ead.'");
  check_refusal(lanemath_weights_select(weights.get(), nullptr, &selected), "prefix is null");
}

TEST_CASE("a name shows whether it is a recurrent model's", "[models]") {
  const auto key = [](const char* name) {
    std::pair<int64_t, lanemath_cell> found;
    must_succeed(lanemath_model_key(name, &found.first, &found.second));
    return found.second == LANEMATH_CELL_SRU ? 100 + found.first : found.first;
  };
  CHECK(key("weight_ih") == 0);
  CHECK(key("net.rnn.bias_hh_l1_reverse") == 8);
  CHECK(key("a.rnn_lst.0.bias") == 102);
  CHECK(key("head.weight") == -1);
  CHECK(key("weight_ih_l0.exp_avg") == -1);
  check_refusal(lanemath_model_key("", nullptr, nullptr), "prefix_size is null");
}
