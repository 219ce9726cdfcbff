#include "formats/loading/onnx/node_config.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dispatch/runtime/error.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

constexpr int64_t kOldestOpset = 7;

// The activations that are supported take no alpha or beta, so those two have no effect.
constexpr auto kKnownAttributes = std::to_array<std::string_view>(
    {"activation_alpha", "activation_beta", "activations", "direction", "hidden_size",
     "input_forget", "layout", "linear_before_reset"});

template <class... Parts>
[[noreturn]] void refuse_node(Failure failure, const RecurrentNode& node, const Parts&... parts) {
  fail(failure, "the ", node.op_type(), " node ", Quoted{node.name}, " ", parts...,
       failure == Failure::unsupported ? onnx::kRunItWhole : "");
}

// A writer may leave out a value of 0, and keep the attribute.
std::optional<int64_t> integer_attribute(const RecurrentNode& node, const char* name) {
  const onnx::Attribute* found = node.step.attribute(name);
  if (found == nullptr) {
    return std::nullopt;
  }
  const std::vector<int64_t>& integers = found->integers;
  if (integers.size() > 1 || !found->texts.empty() || !found->floats.empty()) {
    refuse_node(Failure::bad_file, node, "has a ", name, " that is not one whole number");
  }
  return integers.empty() ? 0 : integers.front();
}

bool flag_attribute(const RecurrentNode& node, const char* name) {
  const int64_t value = integer_attribute(node, name).value_or(0);
  if (value != 0 && value != 1) {
    refuse_node(Failure::bad_file, node, "has ", name, "=", value, "; expected 0 or 1");
  }
  return value == 1;
}

std::vector<std::string> texts_of(const RecurrentNode& node, const char* name) {
  const onnx::Attribute* found = node.step.attribute(name);
  return found == nullptr ? std::vector<std::string>{} : found->texts;
}

void refuse_unsupported(const RecurrentNode& node) {
  if (node.op_type() == "DynamicQuantizeLSTM") {
    refuse_node(Failure::unsupported, node,
                "is quantised. A float model loads with the precision int8");
  }
  if (node.opset < kOldestOpset) {
    refuse_node(Failure::unsupported, node, "is of opset ", node.opset, "; expected ", kOldestOpset,
                " or later");
  }
  for (const onnx::Attribute& attribute : node.step.node.attributes) {
    const std::string& name = attribute.name;
    if (std::ranges::count(kKnownAttributes, name) == 0 || !attribute.reference.empty()) {
      refuse_node(Failure::unsupported, node, "has the attribute ", Quoted{name},
                  ", which is not supported");
    }
  }
  if (flag_attribute(node, "input_forget")) {
    refuse_node(Failure::unsupported, node, "has input_forget=1, which is not supported");
  }
}

// The caller gives a model its states and lengths, so the graph must not have its own.
void refuse_own_state(const RecurrentNode& node) {
  using Origin = onnx::Value::Origin;
  for (const auto& [port, name] : {std::pair(NodePort::sequence_lens, "sequence_lens"),
                                   {NodePort::initial_h, "initial_h"},
                                   {NodePort::initial_c, "initial_c"}}) {
    const onnx::Value* value = node.input(port);
    // What leaving it out means: full lengths, and zeros for a state.
    const Origin as_default = port == NodePort::sequence_lens ? Origin::extents : Origin::zeros;
    if (value != nullptr && value->origin != Origin::given && value->origin != as_default) {
      refuse_node(Failure::unsupported, node, "takes its ", name, " from ",
                  Quoted{node.step.input_name(static_cast<std::size_t>(port))},
                  value->is_constant
                      ? ", which is constant or learned"
                      : ", which other nodes compute, as an encoder does for its decoder",
                  ", and a layer by itself would run without it");
    }
  }
}

void read_direction_attribute(const RecurrentNode& node, RnnConfig& config) {
  for (const std::string& direction : texts_of(node, "direction")) {
    config.bidirectional = direction == "bidirectional";
    config.reverse = direction == "reverse";
    if (direction != "forward" && !config.bidirectional && !config.reverse) {
      refuse_node(Failure::bad_file, node, "has the direction ", Quoted{direction},
                  "; expected forward, reverse or bidirectional");
    }
  }
}

// ONNX Runtime takes the names in either case, so files have both.
bool is_activation(std::string_view given, std::string_view name) {
  constexpr char kCaseBit = 'a' - 'A';
  return std::ranges::equal(given, name,
                            [](char a, char b) { return (a | kCaseBit) == (b | kCaseBit); });
}

void read_activations(const RecurrentNode& node, RnnConfig& config) {
  const std::vector<std::string> given = texts_of(node, "activations");
  if (given.empty()) {
    return;
  }
  config.relu = config.cell == RnnCell::rnn && is_activation(given.front(), "Relu");
  std::vector<const char*> expected = {config.relu ? "Relu" : "Tanh"};
  if (config.cell != RnnCell::rnn) {
    expected = {"Sigmoid", "Tanh", "Tanh"};
    expected.resize(config.cell == RnnCell::lstm ? 3 : 2);
  }
  // An RNN's default has two names whatever its direction, and writers copy it.
  const std::size_t used = expected.size() * config.directions();
  if (given.size() != used && (config.cell != RnnCell::rnn || given.size() != 2)) {
    refuse_node(Failure::bad_file, node, "has the wrong number of activations; expected ", used);
  }
  for (std::size_t index = 0; index < used; ++index) {
    const char* name = expected[index % expected.size()];
    if (!is_activation(given[index], name)) {
      refuse_node(Failure::unsupported, node, "has ", Quoted{given[index]},
                  " among its activations, which is not supported; expected ", name);
    }
  }
}

std::size_t last_extent(const RecurrentNode& node, NodePort port) {
  const StoredTensor tensor = stored_input(node, port);
  if (tensor.shape.size() != 3 || tensor.count == 0) {
    refuse_node(Failure::invalid_argument, node, "has the weights ", Quoted{tensor.name},
                " of shape ", ShapeText{tensor.shape},
                "; expected [directions, gates * hidden_size, inputs]");
  }
  return static_cast<std::size_t>(tensor.shape.back());
}

}  // namespace

StoredTensor stored_input(const RecurrentNode& node, NodePort port) {
  const onnx::Value* input = node.input(port);
  if (input == nullptr) {
    refuse_node(Failure::bad_file, node, "lacks its input ", static_cast<std::size_t>(port));
  }
  const std::string_view name = node.step.input_name(static_cast<std::size_t>(port));
  if (input->stored == nullptr) {
    refuse_node(Failure::unsupported, node, "takes its weights ", Quoted{name},
                " from other nodes or from an input");
  }
  StoredTensor tensor = *input->stored;
  tensor.name = name;
  return tensor;
}

ModelCell cell_of_node(const RecurrentNode& node) {
  if (node.op_type() == "RNN") {
    return ModelCell::rnn;
  }
  return node.op_type() == "GRU" ? ModelCell::gru : ModelCell::lstm;
}

RnnConfig configure_node(const RecurrentNode& node) {
  refuse_unsupported(node);
  RnnConfig config;
  config.cell = static_cast<RnnCell>(cell_of_node(node));
  config.num_layers = 1;
  config.batch_first = flag_attribute(node, "layout");
  config.linear_before_reset = config.cell != RnnCell::gru ||
                               integer_attribute(node, "linear_before_reset").value_or(0) != 0;
  read_direction_attribute(node, config);
  read_activations(node, config);

  config.bias = node.input(NodePort::b) != nullptr;
  config.peepholes = config.cell == RnnCell::lstm && node.input(NodePort::peepholes) != nullptr;
  config.input_size = last_extent(node, NodePort::w);
  config.hidden_size = last_extent(node, NodePort::r);
  const std::optional<int64_t> stated = integer_attribute(node, "hidden_size");
  if (stated && std::cmp_not_equal(*stated, config.hidden_size)) {
    refuse_node(Failure::invalid_argument, node, "has hidden_size=", *stated,
                ", but its weights show ", config.hidden_size);
  }
  refuse_own_state(node);
  return config;
}

}  // namespace lanemath
