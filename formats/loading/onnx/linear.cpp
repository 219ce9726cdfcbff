// A linear layer is a Gemm, a MatMul or a Conv of size 1 by constant weights, with any Add of a
// bias.
#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "dispatch/runtime/error.h"
#include "formats/loading/graph_layers.h"
#include "formats/loading/onnx/flow.h"
#include "formats/loading/prefix.h"
#include "formats/loading/tensors.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

using onnx::Step;
using onnx::Value;

constexpr std::size_t kWeightPort = 1;
constexpr std::size_t kBiasPort = 2;

struct Operand {
  std::string_view name{};
  const Value* value = nullptr;
};

struct Layer {
  const Step* step;
  Operand weight{};
  bool output_major = false;
  Operand bias{};
  const char* problem = nullptr;

  [[nodiscard]] bool is_same_as(const Layer& other) const {
    return weight.value == other.weight.value && output_major == other.output_major &&
           bias.value == other.bias.value && problem == other.problem;
  }
};

Operand operand_of(const Step& step, std::size_t port) {
  return {step.input_name(port), step.input(port)};
}

// Whether an attribute is absent, or has only this value.
bool is_only(const Step& step, const char* name, int64_t value) {
  const onnx::Attribute* attribute = step.attribute(name);
  const auto equals = [&](auto given) { return given == static_cast<decltype(given)>(value); };
  return attribute == nullptr ||
         (attribute->reference.empty() && std::ranges::all_of(attribute->integers, equals) &&
          std::ranges::all_of(attribute->floats, equals));
}

// An exporter may add the bias in a node of its own, even after a change of shape.
void find_added_bias(Layer& layer) {
  const auto moves = [](const Step* step) {
    return step->is("Reshape") || step->is("Squeeze") || step->is("Unsqueeze") ||
           step->is("Cast") || step->is("Transpose");
  };
  bool is_on_last_axis = !layer.step->is("Conv");
  const Value* product = layer.step->output;
  while (product != nullptr && product->consumers.size() == 1 &&
         moves(product->consumers.front()) && product->consumers.front()->input(0) == product) {
    is_on_last_axis &= !product->consumers.front()->is("Transpose");
    product = product->consumers.front()->output;
  }
  if (product == nullptr) {
    return;
  }
  for (const Step* consumer : product->consumers) {
    const Operand added = operand_of(*consumer, consumer->input(0) == product ? 1 : 0);
    if (consumer->is("Add") && added.value != nullptr && added.value->is_constant) {
      layer.bias = added;
      if (!is_on_last_axis || product->consumers.size() > 1) {
        layer.problem = "is followed by an Add that may or may not be its bias";
      }
    }
  }
}

Layer layer_of(const Step& step) {
  Layer layer{&step, operand_of(step, kWeightPort), step.is("Conv") || !is_only(step, "transB", 0),
              operand_of(step, kBiasPort)};
  if (const Step* transpose = step.before("Transpose", kWeightPort);
      transpose != nullptr && !step.is("Conv")) {
    layer.weight = operand_of(*transpose, 0);
    layer.output_major ^= transpose->integers("perm") != std::vector<int64_t>{0, 1};
  }
  if (layer.bias.value == nullptr) {
    find_added_bias(layer);
  }
  if (!is_only(step, "transA", 0) || !is_only(step, "alpha", 1) || !is_only(step, "beta", 1)) {
    layer.problem = "has a transA, an alpha or a beta";
  }
  if (!is_only(step, "group", 1) || !is_only(step, "strides", 1) || !is_only(step, "pads", 0)) {
    layer.problem = "has groups, strides or padding";
  }
  if (layer.weight.value == nullptr || layer.weight.value->stored == nullptr ||
      (layer.bias.value != nullptr && layer.bias.value->stored == nullptr)) {
    layer.problem = "takes its weights from other nodes or from an input";
  }
  return layer;
}

// PyTorch's prefix if the weight or the bias has kept it, or else the node's name.
std::string_view prefix_of(const Layer& layer) {
  for (const auto& [name, field] :
       {std::pair<std::string_view, std::string_view>(layer.weight.name, "weight"),
        {layer.bias.name, "bias"}}) {
    if (name.ends_with(field)) {
      return name.substr(0, name.size() - field.size());
    }
  }
  return layer.step->node.name.empty() ? layer.weight.name : layer.step->node.name;
}

// A wider convolution is a candidate only when asked for, to be refused by shape.
std::map<std::string_view, Layer> find_layers(const onnx::Flow& flow, bool is_asked_for) {
  std::map<std::string_view, Layer> layers;
  for (const Step& step : flow.steps()) {
    const Value* weight = step.input(kWeightPort);
    const bool is_product = step.is("Gemm") || step.is("MatMul") || step.is("Conv");
    if (!is_product || weight == nullptr || !weight->is_constant ||
        (!is_asked_for && weight->stored != nullptr && !is_matrix(*weight->stored))) {
      continue;
    }
    const Layer layer = layer_of(step);
    Layer& named = layers.emplace(prefix_of(layer), layer).first->second;
    if (named.problem == nullptr && !named.is_same_as(layer)) {
      named.problem = "shares its prefix with another node that computes something else";
    }
  }
  return layers;
}

template <class... Parts>
[[noreturn]] void refuse(const Layer& layer, const Parts&... parts) {
  fail(Failure::unsupported, "the ", layer.step->node.op_type, " node of the layer ",
       Quoted{prefix_of(layer)}, " ", parts..., onnx::kRunItWhole);
}

StoredTensor tensor_of(const Operand& operand) {
  StoredTensor tensor = *operand.value->stored;
  tensor.name = operand.name;
  return tensor;
}

std::vector<float> read_bias(const Layer& layer, std::size_t outputs) {
  const StoredTensor bias = tensor_of(layer.bias);
  if (bias.count != 1 &&
      (bias.count != outputs || std::cmp_not_equal(bias.shape.back(), outputs))) {
    refuse(layer, "adds ", Quoted{bias.name}, " of shape ", ShapeText{bias.shape},
           ", which is no bias of ", outputs, " outputs");
  }
  std::vector<float> values = bias.read();
  require_finite(bias, values);
  const float first = values.front();
  values.resize(outputs, first);
  return values;
}

}  // namespace

LinearParameters read_graph_linear(const WeightSet& weights, const char* prefix) {
  const onnx::Flow flow(weights);
  const std::map<std::string_view, Layer> layers = find_layers(flow, prefix != nullptr);
  std::vector<std::string_view> prefixes;
  prefixes.reserve(layers.size());
  for (const auto& [name, layer] : layers) {
    prefixes.push_back(name);
  }
  require(!matching_prefixes(prefixes, prefix).empty(), "there is no linear layer",
          prefix == nullptr ? "" : " under that prefix",
          " in the ONNX file, which would be a Gemm, MatMul or Conv node with constant weights",
          prefixes.empty() ? "" : "; found ", PrefixList{prefixes}, onnx::kRunItWhole);
  const std::string_view chosen = prefixes[choose_prefix(prefixes, prefix, "linear layer")];
  refuse_namesake(weights, prefix, chosen, "linear layer");
  const Layer& layer = layers.at(chosen);
  if (layer.problem != nullptr) {
    refuse(layer, layer.problem);
  }
  const StoredTensor weight = tensor_of(layer.weight);
  if (!is_matrix(weight) || (weight.shape.size() > 2 && !layer.step->is("Conv"))) {
    refuse(layer, "has weights of shape ", ShapeText{weight.shape}, ", which are no matrix");
  }
  TensorReader(weights, "a linear layer")
      .take(weight, ShapeChoices(weight.shape.size(), {kAnyExtent}));
  LinearParameters linear{lazy_matrix(weight, layer.output_major), {}};
  if (layer.bias.value != nullptr) {
    linear.bias = read_bias(layer, linear.weight.outputs);
  }
  return linear;
}

}  // namespace lanemath
