// Finding an SRU in a checkpoint, and refusing a damaged one.
#include <lanemath/sru.h>

#include <string>

#include "tests/support/outcome.h"
#include "tests/support/sru_model.h"

using namespace lanemath::test;

namespace {

StateDict tensors_of(const SruSpec& spec) {
  Random random(1);
  return random_state_dict(spec, random);
}

lanemath_status create(const StateDict& tensors, const char* prefix = nullptr) {
  return try_create_sru(weights_of(tensors), nullptr, prefix);
}

// It has every kind of tensor.
SruSpec full_spec(bool version_3) {
  return {.projection_size = 3,
          .layer_norm = true,
          .proj_input_to_hidden_first = true,
          .version_3 = version_3,
          .prefix = "rnn."};
}

}  // namespace

TEST_CASE("an SRU is found under any prefix, among other tensors", "[sru]") {
  for (const std::string prefix : {"", "rnn.", "module.encoder.0.", "rnn_lst.3.", "encoder/"}) {
    StateDict tensors = tensors_of({.prefix = prefix});
    tensors["head.weight"] = {{1}, {kNan}};
    tensors["lstm.rnn_lst.0.weight_ih_l0"] = {{1}, {0}};
    const Weights weights = weights_of(tensors);
    const std::string bare = prefix.ends_with('.') ? prefix.substr(0, prefix.size() - 1) : prefix;
    for (const char* given : {static_cast<const char*>(nullptr), prefix.c_str(), bare.c_str()}) {
      const Sru model = create_sru(weights, nullptr, given);
      CHECK(config_of(model).prefix == prefix);
    }
  }
}

TEST_CASE("several SRUs are listed, and a prefix chooses one", "[sru]") {
  StateDict tensors = tensors_of({.hidden_size = 3});
  tensors.merge(tensors_of({.hidden_size = 4, .prefix = "encoder."}));
  tensors.merge(tensors_of({.hidden_size = 7, .prefix = "encoder.inner."}));
  check_refusal(create(tensors),
                "3 SRUs; choose one by its prefix: '', 'encoder.', 'encoder.inner.'");
  check_refusal(create(tensors, "enc"), "no SRU under the prefix 'enc'; found '', 'encoder.'");
  check_refusal(create({{"weight", {{1}, {0}}}}), "no SRU among the 1 tensors");

  const Weights weights = weights_of(tensors);
  CHECK(config_of(create_sru(weights, nullptr, "")).hidden_size == 3);
  CHECK(config_of(create_sru(weights, nullptr, "encoder")).hidden_size == 4);
  CHECK(config_of(create_sru(weights, nullptr, "encoder.inner.")).hidden_size == 7);
}

TEST_CASE("a model from a file equals one from memory, and outlives both", "[sru]") {
  Random random(2);
  const SruSpec spec = full_spec(true);
  const SruInputs inputs = random_inputs(spec, 3, 2, random);
  const Sru from_memory = create_sru(weights_of(tensors_of(spec)));
  const Sru from_file = create_sru(weights_of(to_safetensors(tensors_of(spec))));
  CHECK(same_bits(run_sru(from_file, inputs), run_sru(from_memory, inputs)));
}

TEST_CASE("each tensor is named when it is missing, misshapen or not finite", "[sru]") {
  for (const bool version_3 : {false, true}) {
    const StateDict whole = tensors_of(full_spec(version_3));
    for (const auto& [name, tensor] : whole) {
      const std::string quoted = std::string("'").append(name) + "'";
      StateDict tensors = whole;
      for (const float bad : {kNan, -kInfinity}) {
        tensors[name].values.back() = bad;
        check_refusal(create(tensors), quoted + " is not finite");
      }
      tensors[name] = tensor;
      tensors[name].shape.push_back(1);
      check_refusal(create(tensors), quoted + " has shape");
      tensors[name].shape = tensor.shape;
      tensors[name].shape[0] = 0;
      check_refusal(create(tensors), quoted + " has shape");
      tensors[name].shape[0] = tensor.shape[0] + 1;
      tensors[name].values.resize(tensor.values.size() * 2);
      check_refusal(create(tensors), "has shape");

      tensors.erase(name);
      if (name.ends_with("weight_proj")) {
        check_refusal(create(tensors), "has shape [3, 18]; expected [6, 18 or 24]");
      } else if (!name.ends_with("input_to_hidden.weight")) {
        check_refusal(create(tensors), quoted + " is missing");
      }
    }
  }
}

TEST_CASE("a fourth term is refused where the input can skip the layer", "[sru]") {
  StateDict tensors = tensors_of({});
  tensors["rnn_lst.1.weight"] = {{6, 24}, std::vector<float>(144)};
  check_refusal(create(tensors), "'rnn_lst.1.weight' has shape [6, 24]; expected [6, 18]");
}

TEST_CASE("a missing layer is named", "[sru]") {
  for (const std::string layer : {"0", "10"}) {
    StateDict tensors = tensors_of({.num_layers = 12});
    std::erase_if(tensors, [&](const auto& entry) {
      return entry.first.starts_with("rnn_lst." + layer + ".");
    });
    check_refusal(create(tensors), "layer " + layer + " is missing");
  }
  StateDict tensors = tensors_of({});
  tensors["rnn_lst.4000000000.bias"] = {{1}, {0}};
  check_refusal(create(tensors), "layer 2 is missing");
}

TEST_CASE("weights of a type that is not floating-point are refused", "[sru]") {
  std::string file = to_safetensors(tensors_of({}));
  file.replace(file.find("F32"), 3, "I32");
  check_refusal(try_create_sru(weights_of(file)), "'rnn_lst.0.bias' has type 'I32'",
                LANEMATH_UNSUPPORTED);
}

TEST_CASE("SRU++ and custom modules are refused by name", "[sru]") {
  const auto with = [](const char* name) {
    StateDict tensors = tensors_of({.version_3 = true});
    tensors[name] = {{1}, {0}};
    return create(tensors);
  };
  check_refusal(with("rnn_lst.1.transform_module.linear1.weight"), "SRU++", LANEMATH_UNSUPPORTED);
  for (const char* name :
       {"rnn_lst.1.transform_module.bias", "rnn_lst.0.weight", "input_to_hidden.bias"}) {
    check_refusal(with(name), name, LANEMATH_UNSUPPORTED);
  }
}
