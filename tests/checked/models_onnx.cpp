// ONNX files: their tensors, and their recurrent nodes as models.
#include <lanemath/models.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "tests/support/loading.h"
#include "tests/support/onnx_file.h"
#include "tests/support/temporary_directory.h"

using namespace lanemath::test;
using namespace lanemath::test::onnx;

namespace {

// A model as PyTorch names it, and the pieces of the graph that is the same model.
struct Export {
  explicit Export(const RnnSpec& of = {}) : spec(of) {
    Random random(1);
    keys = random_state_dict(spec, random);
    const std::string gates = spec.cell == LANEMATH_CELL_LSTM  ? "ifgo"
                              : spec.cell == LANEMATH_CELL_GRU ? "rzn"
                                                               : "h";
    const std::string order = spec.cell == LANEMATH_CELL_LSTM  ? "iofg"
                              : spec.cell == LANEMATH_CELL_GRU ? "zrn"
                                                               : "h";
    for (int layer = 0; layer < spec.num_layers; ++layer) {
      gather('W', layer, {"weight_ih"}, gates, order);
      gather('R', layer, {"weight_hh"}, gates, order);
      gather('B', layer, {"bias_ih", "bias_hh"}, gates, order);
      gather('P', layer, {"weight_peephole"}, "ifo", "iof");
    }
  }

  void gather(char input, int layer, const Names& stems, const std::string& gates,
              const std::string& order) {
    const auto first = keys.find(stems[0] + key_suffix(layer, 0));
    if (first == keys.end()) {
      return;
    }
    NamedValues& joined = stored[name(input, layer)];
    joined.shape = first->second.shape;
    joined.shape[0] *= std::ssize(stems);
    joined.shape.insert(joined.shape.begin(), spec.directions());
    for (int direction = 0; direction < spec.directions(); ++direction) {
      for (const std::string& stem : stems) {
        const std::vector<float>& values = keys.at(stem + key_suffix(layer, direction)).values;
        const std::size_t size = values.size() / gates.size();
        for (const char gate : order) {
          std::copy_n(&values[gates.find(gate) * size], size, std::back_inserter(joined.values));
        }
      }
    }
  }

  static std::string name(char letter, int layer) {
    return {letter, static_cast<char>('0' + layer)};
  }

  // It reads X<layer> and gives Y<layer>.
  [[nodiscard]] std::string layer(int index, const std::string& fields = "") const {
    const char* const types[] = {"", "LSTM", "GRU", "RNN"};
    const auto optional = [&](char input) {
      return stored.contains(name(input, index)) ? name(input, index) : "";
    };
    std::string own =
        integer("hidden_size", spec.hidden_size) + integer("layout", spec.batch_first);
    own += text("direction", spec.bidirectional ? "bidirectional"
                             : spec.reverse     ? "reverse"
                                                : "forward");
    own += spec.cell == LANEMATH_CELL_GRU && spec.linear_before_reset
               ? integer("linear_before_reset", 1)
               : "";
    own += spec.relu ? texts("activations", Names(spec.directions(), "Relu")) : "";
    return node(types[spec.cell],
                {name('X', index), name('W', index), name('R', index), optional('B'), "", "", "",
                 optional('P')},
                {name('Y', index)}, own + fields);
  }

  // What PyTorch puts between a layer and the next.
  [[nodiscard]] std::string join(int lower) const {
    const std::string list = name('L', lower);
    if (!spec.bidirectional) {
      return constant(list, tensor("", std::vector<int64_t>{1})) +
             node("Squeeze", {name('Y', lower), list}, {name('X', lower + 1)});
    }
    return node("Transpose", {name('Y', lower)}, {name('T', lower)},
                integers("perm", {0, 2, 1, 3})) +
           constant(list, tensor("", std::vector<int64_t>{0, 0, -1})) +
           node("Reshape", {name('T', lower), list}, {name('X', lower + 1)});
  }

  [[nodiscard]] std::string nodes() const {
    std::string graph;
    for (int index = 0; index < spec.num_layers; ++index) {
      graph += layer(index, named(name('n', index))) + join(index);
    }
    return graph;
  }

  [[nodiscard]] std::string file(const std::string& graph) const {
    return model(graph + initializers(stored));
  }

  RnnSpec spec;
  StateDict keys;
  StateDict stored;
};

}  // namespace

TEST_CASE("ONNX nodes load as the model that PyTorch's keys describe", "[onnx]") {
  Random random(2);
  for (int round = 0; round < 45; ++round) {
    RnnSpec spec = random_rnn_spec(kRnnCells[round % 3], random);
    spec.proj_size = 0;
    spec.batch_first = spec.batch_first && spec.num_layers == 1;
    CAPTURE(spec.arguments());
    const Export exported(spec);
    const Weights weights = saved(load(weights_of(exported.file(exported.nodes()))));
    check_holds(weights, exported.keys);
    CHECK(metadata_of(weights) ==
          metadata_of(saved(create_rnn(exported.keys, spec.arguments().c_str()))));
  }
}

TEST_CASE("a stack is one model, and each of its nodes is one by name", "[onnx]") {
  const Export deep({.input_size = 6, .num_layers = 3});
  const std::string file = deep.file(deep.nodes());
  const Weights weights = weights_of(file);
  CHECK(format_of(weights) == "onnx");
  CHECK(prefixes_in(weights) == "n0+n1+n2 ");
  CHECK(config_of(load(weights, {"n0+n1+n2"})).num_layers == 3);
  const Weights middle = saved(load(weights, {"n1"}));
  CHECK(values_of(middle, "weight_hh_l0") == deep.keys.at("weight_hh_l1").values);
  CHECK(config_of(load(weights, {"n0"})).num_layers == 1);

  const auto joined_by = [&](const std::string& between, const std::string& fields = "") {
    return prefixes_in(weights_of(
        deep.file(deep.layer(0, named("a")) + between + deep.layer(1, named("b") + fields))));
  };
  const std::string squeeze = node("Squeeze", {"Y0"}, {"S"}, integers("axes", {1}));
  const std::string listed_axes = initializer(tensor_head("axes", {1}, kInt64) + number(7, -3));
  const std::string transpose = node("Transpose", {"Y0"}, {"T"}, integers("perm", {0, 2, 1, 3}));
  const auto reshape = [](const char* input, const std::vector<int64_t>& shape) {
    return initializer(tensor("shape", shape)) + node("Reshape", {input, "shape"}, {"X1"});
  };
  CHECK(joined_by(squeeze + node("Identity", {"S"}, {"X1"})) == "a+b ");
  CHECK(joined_by(listed_axes + node("Squeeze", {"Y0", "axes"}, {"X1"})) == "a+b ");
  CHECK(joined_by(transpose + reshape("T", {0, 0, -1})) == "a+b ");
  CHECK(joined_by(transpose + reshape("T", {-1, 1, 6})) == "a b ");
  CHECK(joined_by(reshape("Y0", {0, 0, -1})) == "a b ");
  CHECK(joined_by(squeeze + node("Relu", {"S"}, {"X1"})) == "a b ");
  CHECK(joined_by(node("Squeeze", {"Y0"}, {"X1"}, integers("axes", {2}))) == "a b ");
  CHECK(joined_by(node("Squeeze", {"Y0"}, {"X1"}, integers("axes", {1}) + bytes(7, "custom"))) ==
        "a b ");
  CHECK(joined_by(deep.join(0), text("direction", "reverse")) == "a b ");
  CHECK(joined_by(deep.join(0), integer("layout", 1)) == "a b ");
  CHECK(joined_by(deep.join(0) + deep.layer(1, named("c"))) == "a b c ");

  const std::string clipped = deep.layer(0) + deep.join(0) + deep.layer(1, integer("clip", 1));
  check_refusal(try_load(weights_of(deep.file(clipped))), "'clip'", LANEMATH_UNSUPPORTED);
}

TEST_CASE("nodes are found without names, in subgraphs and over Constant weights", "[onnx]") {
  const Export lstm;
  std::string constants;
  for (const auto& [name, values] : lstm.stored) {
    constants += constant("c" + name, tensor("", values)) + node("Identity", {"c" + name}, {name});
  }
  check_holds(saved(load(weights_of(model(constants + lstm.layer(0))))), lstm.keys);

  // One branch sees the outer weights, and the other has its own under the same names.
  const Export gru({.cell = LANEMATH_CELL_GRU});
  const std::string branches =
      subgraph("then_branch", gru.layer(0, named("rnn")) + initializers(gru.stored)) +
      subgraph("else_branch", lstm.layer(0, named("rnn")));
  const std::string file = lstm.file(node("If", {"c"}, {"y"}, branches) + lstm.layer(0));
  const Weights weights = weights_of(file);
  CHECK(prefixes_in(weights) == "LSTM#2 rnn rnn#1 ");
  check_holds(saved(load(weights, {"rnn"})), gru.keys);
  check_holds(saved(load(weights, {"rnn#1"})), lstm.keys);
  check_holds(saved(load(weights, {"LSTM#2"})), lstm.keys);

  const std::string hiding_input = bytes(11, bytes(1, "W0"));
  const std::string loop = node("Loop", {}, {}, subgraph("body", lstm.layer(0) + hiding_input));
  check_refusal(try_load(weights_of(lstm.file(loop))), "lanemath_graph_open", LANEMATH_UNSUPPORTED);
  CHECK(try_load(weights_of(lstm.file(lstm.layer(0) + hiding_input))) == LANEMATH_OK);
}

TEST_CASE("a node shows its arguments, but the caller chooses batch_first", "[onnx]") {
  const Export rnn({.cell = LANEMATH_CELL_RNN});
  const std::string file = rnn.file(rnn.layer(0, texts("activations", {"tanh", "Tanh"}))) +
                           entry(14, "batch_first", "true");
  const Weights weights = weights_of(file);
  CHECK(metadata_of(weights) == R"({"batch_first":"true"})");
  CHECK(config_of(load(weights)).batch_first == 0);
  CHECK_THAT(config_of(load(weights)).assumed, Catch::Equals("{}"));
  CHECK(config_of(load(weights, {.arguments = R"({"batch_first": true})"})).batch_first == 1);
  check_refusal(try_load(weights, {.arguments = R"({"nonlinearity": "relu"})"}), "show tanh");
  check_refusal(try_load(weights, {.arguments = R"({"reverse": true})"}), "reverse");
  check_refusal(try_load(weights, {.cell = LANEMATH_CELL_GRU}), "is a plain RNN, not a GRU");

  for (const std::vector<int64_t>& order : {std::vector<int64_t>{1, 0, 2}, {2, 0, 1}}) {
    const std::string swap =
        node("Transpose", {"x"}, {"t"}, integers("perm", order)) + node("Cast", {"t"}, {"X0"});
    CHECK_THAT(config_of(load(weights_of(rnn.file(swap + rnn.layer(0))))).assumed,
               Catch::Equals(R"({"batch_first": false})"));
  }
}

TEST_CASE("what a node does that the cells cannot is refused by name", "[onnx]") {
  Export lstm({.bidirectional = true, .peepholes = true});
  const auto with = [&](const std::string& fields) {
    return try_load(weights_of(lstm.file(lstm.layer(0, fields))));
  };
  Names activations = {"Sigmoid", "Tanh", "Tanh", "Sigmoid", "Tanh", "Tanh"};
  CHECK(with(texts("activations", activations) + integer("input_forget", 0)) == LANEMATH_OK);
  activations.back() = "Relu";
  check_refusal(with(texts("activations", activations)), "'Relu'", LANEMATH_UNSUPPORTED);
  check_refusal(with(texts("activations", {"Sigmoid"})), "number of activations",
                LANEMATH_BAD_FILE);
  check_refusal(with(integer("input_forget", 1)), "input_forget", LANEMATH_UNSUPPORTED);
  check_refusal(with(text("direction", "up")), "'up'", LANEMATH_BAD_FILE);
  check_refusal(with(integer("layout", 2)), "layout=2", LANEMATH_BAD_FILE);
  check_refusal(with(integer("hidden_size", 7)), "hidden_size=7, but its weights show 6");
  check_refusal(with(text("direction", "forward")),
                "'W0' has shape [2, 24, 5]; expected [1, 24, 5]");
  check_refusal(with(bytes(4, "DynamicQuantizeLSTM") + bytes(7, "com.microsoft")), "quantised",
                LANEMATH_UNSUPPORTED);
  check_refusal(with(bytes(7, "custom")), "no recurrent model in the ONNX file");
  check_refusal(try_load(weights_of(model(lstm.layer(0) + initializers(lstm.stored), 6))),
                "opset 6", LANEMATH_UNSUPPORTED);
  check_refusal(try_load(weights_of(lstm.file(node("LSTM", {"x", "W0"}, {})))), "lacks its input 2",
                LANEMATH_BAD_FILE);

  for (const auto& [name, tensor] : lstm.stored) {
    StateDict changed = lstm.stored;
    const auto result = [&] {
      return try_load(weights_of(model(lstm.layer(0) + initializers(changed))));
    };
    changed[name].values.back() = kNan;
    check_refusal(result(),
                  name + "' is not finite: element " + std::to_string(tensor.values.size() - 1));
    changed[name].shape = {std::ssize(tensor.values)};
    check_refusal(result(), "shape [" + std::to_string(tensor.values.size()) + "]");
    changed.erase(name);
    check_refusal(result(), name + "' from other nodes", LANEMATH_UNSUPPORTED);
  }

  const std::string in_function =
      model("") + bytes(25, bytes(7, bytes(4, "GRU") + bytes(1, "x") + bytes(1, "w")));
  check_refusal(try_load(weights_of(in_function)), "lanemath_graph_open", LANEMATH_UNSUPPORTED);
  check_refusal(try_load(weights_of(model(initializers(lstm.keys))), {.cell = LANEMATH_CELL_LSTM}),
                "no LSTM in the ONNX file");
}

TEST_CASE("an ONNX file's tensors read the same however they are stored", "[onnx]") {
  const std::vector<float> values = {1, -2};
  const std::string packed_dims = bytes(1, "\1\2") + number(2, kFloat) + bytes(8, "dims");
  const std::string unpacked = "\x25" + raw<float>({1}) + "\x25" + raw<float>({-2});
  const std::string file = model(
      initializer(tensor("raw", {{2}, values})) + initializer(packed_dims + bytes(9, raw(values))) +
      initializer(tensor_head("packed", {2}) + bytes(4, raw(values))) +
      initializer(tensor_head("unpacked", {2}) + unpacked) +
      initializer(tensor_head("half", {2}, 10) + number(5, 0x3C00) + number(5, 0xC000)) +
      initializer(tensor_head("bfloat", {2}, 16) + bytes(9, raw<uint16_t>({0x3F80, 0xC000}))) +
      initializer(tensor_head("double", {2}, 11) + bytes(10, raw<double>({1, -2}))) +
      initializer(tensor_head("words", {1}, 8) + bytes(6, "text")) +
      initializer(tensor_head("empty", {0})) +
      constant("constant", tensor("other", {{2}, values})) +
      constant("scalar", tensor("", NamedValues{{}, {1}})));
  const Weights weights = weights_of(file);
  CHECK(names_of(weights) == "bfloat constant dims double empty half packed raw unpacked words ");
  for (const char* name :
       {"raw", "dims", "packed", "unpacked", "half", "bfloat", "double", "constant"}) {
    CHECK(values_of(weights, name) == values);
  }
  CHECK_THAT(info_of(weights, "words").dtype, Catch::Equals("STRING"));
  CHECK(models_in(weights).empty());
}

TEST_CASE("external data is read from the model's folder, and from nowhere else", "[onnx]") {
  const TemporaryDirectory directory;
  const std::string data = raw<float>({0, 1, 2});
  directory.write("model/data/weights", data);
  directory.write("outside", data);
  const auto file = [](const std::string& location, const std::string& more = "") {
    return model(initializer(tensor_head("w", {2}) + entry(13, "location", location) + more +
                             number(14, 1)));
  };
  const auto path = [&](const std::string& location, const std::string& more = "") {
    return directory.file_of(file(location, more), "model/model.onnx");
  };
  CHECK(values_of(open_weights(path("data/weights")), "w") == std::vector<float>{0, 1});
  CHECK(values_of(
            open_weights(path("data/weights", entry(13, "offset", "4") + entry(13, "length", "8"))),
            "w") == std::vector<float>{1, 2});

  check_bad_path(path("data/weights", entry(13, "offset", "8")), "truncated");
  check_bad_path(path("data/weights", entry(13, "offset", "18446744073709551615")), "truncated");
  check_bad_path(path("data/weights", entry(13, "offset", "-4")), "the offset '-4'");
  check_bad_path(path("data/weights", entry(13, "length", "12")), "has 12 bytes");
  check_bad_path(path("../outside"), "folder");
  check_bad_path(path(directory.path("outside")), "folder");
  check_bad_path(path("absent"), "missing from its folder");
  check_bad_file(file("data/weights"), "opened by its path");
  check_bad_file(model(initializer(tensor_head("w", {2}) + number(14, 1))), "no location");
}

TEST_CASE("a damaged ONNX file, or one past a limit, is refused", "[onnx]") {
  const auto holding = [](const std::string& proto) { return model(initializer(proto)); };
  check_bad_file(holding(tensor("w", {{3}, {1, 2}})), "'w' has 8 bytes; F32 of shape [3] takes 12");
  check_bad_file(holding(tensor_head("w", {1LL << 40})), "has 0 bytes");
  check_bad_file(holding(tensor_head("w", {1}) + bytes(4, "1234") + bytes(4, "1234")),
                 "has 8 bytes");
  check_bad_file(holding(tensor_head("w", {1}, 10) + number(5, 0) + number(5, 0)), "has 4 bytes");
  check_bad_file(holding(tensor_head("w", {-1})), "negative");
  check_bad_file(holding(tensor_head("w", std::vector<int64_t>(65, 1))), "64");
  check_bad_file(holding(number(8, 1)), "a number stands where");
  check_bad_file(holding(bytes(2, "")), "a whole number is missing");
  check_bad_file(holding(bytes(8, std::string(1, '\0'))), "zero byte");
  check_bad_file(holding(bytes(8, std::string(65'537, 'w'))), "limit of 65536");
  check_bad_file(holding("\x0F"), "no field starts");
  check_bad_file(holding("\x08\x80"), "has no end");
  check_bad_file(model("") + bytes(7, ""), "has 2 graphs");
  check_bad_file(number(1, 1) + bytes(2, "other"), "has 0 graphs");

  std::string nested;
  for (int depth = 0; depth < 32; ++depth) {
    CHECK(names_of(weights_of(model(nested))).empty());
    nested = node("If", {}, {}, subgraph("then_branch", nested));
  }
  check_bad_file(model(nested), "levels of subgraphs");

  const Export gru({.cell = LANEMATH_CELL_GRU, .input_size = 1, .hidden_size = 1});
  const std::string whole = gru.file(gru.nodes());
  for (std::size_t size = 3; size < whole.size(); ++size) {
    check_bad_file(whole.substr(0, size), "truncated");
  }
}

TEST_CASE("an ONNX file with too many parts is refused", "[onnx][long]") {
  const auto repeated = [](const std::string& field, int times) {
    std::string fields;
    for (int count = 0; count < times; ++count) {
      fields += field;
    }
    return fields;
  };
  check_refusal(try_load(weights_of(model(repeated(node("GRU", {}, {}), 20'001)))),
                "recurrent nodes than the limit", LANEMATH_BAD_FILE);
  check_bad_file(model(repeated(bytes(1, ""), 1'000'001)), "more nodes than the limit");
  check_bad_file(model(node("Op", {}, {}, repeated(bytes(5, ""), 1001))), "attributes in one node");
  check_bad_file(model(repeated(node("Op", {}, {}, repeated(bytes(5, ""), 1000)), 3000)),
                 "512 MiB");
}

TEST_CASE("a node's states and lengths are the caller's, or the node is refused", "[onnx]") {
  const Export lstm;
  const std::string values =
      bytes(11, bytes(1, "input")) + initializer(tensor("zeros", {{2}, {0, 0}})) +
      initializer(tensor("learned", {{2}, {0, 1}})) + node("Shape", {"input"}, {"shape"}) +
      node("ConstantOfShape", {"shape"}, {"filled"}) +
      node("ConstantOfShape", {"shape"}, {"ones"},
           bytes(5, bytes(1, "value") + bytes(5, tensor("", NamedValues{{1}, {1}})))) +
      node("Expand", {"zeros", "shape"}, {"expanded zeros"}) +
      node("Expand", {"learned", "shape"}, {"expanded"}) +
      node("Slice", {"input", "learned"}, {"sliced"}) +
      node("Concat", {"input", "learned"}, {"mixed"}) + node("Tanh", {"input"}, {"computed"}) +
      initializer(tensor("0", std::vector<int64_t>{0})) +
      initializer(tensor("1", std::vector<int64_t>{1})) +
      node("ScatterND", {"input", "0", "computed"}, {"rows"}) +
      node("Gather", {"rows", "0"}, {"written row"}) + node("Gather", {"rows", "1"}, {"other row"});
  const auto with = [&](std::size_t port, const std::string& name) {
    Names inputs = {"X0", "W0", "R0", "B0", "", "", ""};
    inputs[port] = name;
    return try_load(weights_of(lstm.file(values + node("LSTM", inputs, {"y"}))));
  };
  for (const auto& [port, name] :
       {std::pair(4, "sequence_lens"), {5, "initial_h"}, {6, "initial_c"}}) {
    for (const char* given : {"input", "sliced", "other row", port == 4 ? "shape" : "zeros",
                              port == 4 ? "" : "filled", port == 4 ? "" : "expanded zeros"}) {
      CHECK(with(port, given) == LANEMATH_OK);
    }
    for (const std::string own : {"learned", "ones", "expanded", "mixed", "computed", "written row",
                                  port == 4 ? "zeros" : "shape"}) {
      check_refusal(with(port, own), name + (" from '" + own + "'"), LANEMATH_UNSUPPORTED);
    }
  }
}

TEST_CASE("an encoder and its decoder are no stack", "[onnx]") {
  const Export gru({.cell = LANEMATH_CELL_GRU, .input_size = 6, .num_layers = 2});
  const std::string file =
      gru.file(node("GRU", {"X0", "W0", "R0"}, {"Y0", "state"}, named("encoder")) + gru.join(0) +
               node("GRU", {"X1", "W1", "R1", "", "", "state"}, {"Y1"}, named("decoder")));
  check_refusal(try_load(weights_of(file)), "'decoder' takes its initial_h from 'state'",
                LANEMATH_UNSUPPORTED);
  CHECK(config_of(load(weights_of(file), {"encoder"})).num_layers == 1);
}

TEST_CASE("a linear layer is what its nodes compute", "[onnx]") {
  const std::string stored = bytes(11, bytes(1, "x")) +
                             initializers({{"embedding.weight", {{2, 2}, {9, 9, 9, 9}}},
                                           {"head.weight", {{2, 2}, {1, 2, 3, 4}}},
                                           {"folded", {{2, 2}, {1, 2, 3, 4}}},
                                           {"other.bias", {{2}, {5, 6}}},
                                           {"column", {{2, 1}, {5, 6}}},
                                           {"conv.weight", {{1, 2, 1}, {1, 2}}}}) +
                             node("Gather", {"embedding.weight", "x"}, {"h"}) +
                             node("Identity", {"other.bias"}, {"head.bias"}) +
                             constant("one", tensor("", NamedValues{{1}, {7}}));
  Weights layer;
  const auto loaded = [&](const std::string& nodes, const char* prefix = nullptr) {
    lanemath_linear* linear = nullptr;
    const lanemath_status status =
        lanemath_linear_load(weights_of(model(stored + nodes)).get(), prefix, nullptr, &linear);
    lanemath_weights* weights = nullptr;
    if (status == LANEMATH_OK) {
      must_succeed(lanemath_linear_get_weights(linear, &weights));
    }
    lanemath_linear_destroy(linear);
    layer.reset(weights);
    return status;
  };
  const auto check_layer = [&](const std::string& nodes, const StateDict& wanted,
                               const char* prefix = nullptr) {
    must_succeed(loaded(nodes, prefix));
    check_holds(layer, wanted);
  };
  const std::pair<std::string, NamedValues> straight{"weight", {{2, 2}, {1, 2, 3, 4}}};
  const std::pair<std::string, NamedValues> transposed{"weight", {{2, 2}, {1, 3, 2, 4}}};
  const std::pair<std::string, NamedValues> bias{"bias", {{2}, {5, 6}}};
  const std::pair<std::string, NamedValues> no_bias{"bias", {{2}, {0, 0}}};
  const auto gemm = [](const char* added, const std::string& fields = "") {
    return node("Gemm", {"h", "head.weight", added}, {"y"}, fields);
  };
  const std::string product = node("MatMul", {"h", "folded"}, {"p"});
  check_layer(gemm("head.bias", integer("transB", 1)), {straight, bias}, "head");
  check_layer(gemm("head.bias"), {transposed, bias});
  check_layer(gemm("one"), {transposed, {"bias", {{2}, {7, 7}}}});
  check_layer(product + node("Add", {"head.bias", "p"}, {"y"}), {transposed, bias}, "head");
  check_layer(product + node("Reshape", {"p", "x"}, {"r"}) + node("Add", {"r", "head.bias"}, {"y"}),
              {transposed, bias});
  check_layer(product + node("Add", {"p", "h"}, {"y"}), {transposed, no_bias});
  check_layer(node("Transpose", {"head.weight"}, {"t"}) + node("MatMul", {"h", "t"}, {"y"}),
              {straight, no_bias}, "head");
  check_layer(node("Conv", {"h", "conv.weight", "one"}, {"y"}),
              {{"weight", {{1, 2}, {1, 2}}}, {"bias", {{1}, {7}}}});

  check_refusal(loaded(""), "lanemath_graph_open");
  check_refusal(loaded(gemm(""), "embedding"), "no linear layer under that prefix");
  const std::pair<std::string, const char*> refusals[] = {
      {gemm("", integer("transA", 1)), "transA"},
      {gemm("", bytes(5, bytes(1, "alpha") + "\x15" + raw<float>({2}))), "alpha"},
      {gemm("column"), "no bias of 2 outputs"},
      {gemm("h"), "from other nodes"},
      {gemm("") + gemm("one"), "shares its prefix"},
      {product + node("Relu", {"p"}, {"r"}) + node("Add", {"p", "one"}, {"y"}),
       "may or may not be its bias"},
      {node("Conv", {"h", "conv.weight"}, {"y"}, integer("group", 2)), "groups"}};
  for (const auto& [nodes, cause] : refusals) {
    check_refusal(loaded(nodes), cause, LANEMATH_UNSUPPORTED);
  }
  CHECK(values_of(weights_of(model(stored)), "head.bias") == bias.second.values);
  CHECK(values_of(weights_of(model(stored)), "one") == std::vector{7.0F});
}

TEST_CASE("a stack that repeats its weights past the limit is refused", "[onnx][long]") {
  const Export lstm({.input_size = 256, .hidden_size = 256});
  std::string nodes;
  for (int index = 0; index < 19'000; ++index) {
    nodes += node("LSTM", {std::to_string(index), "W0", "R0"}, {"y"}) +
             node("Squeeze", {"y"}, {std::to_string(index + 1)}, integers("axes", {1}));
  }
  check_refusal(try_load(weights_of(lstm.file(nodes))), "the limit for the file's size",
                LANEMATH_BAD_FILE);
}
