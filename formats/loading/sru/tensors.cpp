#include "formats/loading/sru/tensors.h"

#include <algorithm>
#include <string>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/loading/tensors.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

// Where a layer keeps its matrices, and which way round.
struct KeyLayout {
  const char* weight;
  const char* projection;  // null if it has none
  bool output_major;
};

class Reader {
 public:
  Reader(const WeightSet& weights, const SruLocation& location)
      : weights_(weights),
        location_(location),
        first_bias_(location.layers.front() + "bias"),
        units_(read_units()),
        tensors_(weights, "a model of " + std::to_string(units_) + " units (half the size of '" +
                              first_bias_ + "')") {}

  SruParameters read_model() {
    SruParameters model;
    std::size_t inputs = kAnyExtent;
    if (const std::string name = location_.prefix + "input_to_hidden.weight"; has(name)) {
      model.input_to_hidden = tensors_.matrix(name, true, kAnyExtent, {units_});
      inputs = units_;
    }
    const bool has_norms = any_layer_has_norm();
    for (const std::string& key : location_.layers) {
      SruLayerParameters layer = read_layer(key, inputs);
      if (has_norms) {
        layer.norm = read_norm(key, layer.inputs());
      }
      model.layers.push_back(std::move(layer));
      inputs = units_;
    }
    refuse_unread(location_.stack());
    refuse_unread(location_.prefix + "input_to_hidden.");
    return model;
  }

 private:
  [[nodiscard]] bool has(const std::string& name) const { return weights_.find(name) != nullptr; }

  [[nodiscard]] std::size_t read_units() const {
    const StoredTensor& bias = weights_.at(first_bias_);
    require(bias.shape.size() == 1 && bias.count > 0 && bias.count % 2 == 0, "tensor ",
            Quoted{bias.name}, " has shape ", ShapeText{bias.shape}, "; expected [2 * units]");
    return bias.count / 2;
  }

  [[nodiscard]] bool any_layer_has_norm() const {
    return std::ranges::any_of(location_.layers, [&](const std::string& layer) {
      return !weights_.starting_with(layer + "layer_norm.").empty();
    });
  }

  [[nodiscard]] KeyLayout layout_of(const std::string& layer) const {
    if (has(layer + "transform_module.0.weight") || has(layer + "transform_module.1.weight")) {
      return {"transform_module.1.weight", "transform_module.0.weight", true};
    }
    if (has(layer + "transform_module.weight")) {
      return {"transform_module.weight", nullptr, true};
    }
    if (!has(layer + "weight")) {
      fail(Failure::invalid_argument, "tensor ", Quoted{layer + "weight"},
           " is missing, and so is ", Quoted{layer + "transform_module.weight"},
           ", its name in version 3.0");
    }
    return {"weight", has(layer + "weight_proj") ? "weight_proj" : nullptr, false};
  }

  SruLayerParameters read_layer(const std::string& key, std::size_t inputs) {
    SruLayerParameters layer;
    layer.bias = tensors_.vector(key + "bias", {2 * units_});
    layer.weight_c = tensors_.vector(key + "weight_c", {2 * units_});
    layer.scale_x = tensors_.vector(key + "scale_x", {1}).front();

    const KeyLayout layout = layout_of(key);
    if (layout.projection != nullptr) {
      layer.projection =
          tensors_.matrix(key + layout.projection, layout.output_major, inputs, {kAnyExtent});
    }
    layer.weight = tensors_.matrix(key + layout.weight, layout.output_major,
                                   layer.projection ? layer.projection->outputs : inputs,
                                   {3 * units_, 4 * units_});
    // The fourth term stands in for an input that is too wide or too narrow to skip the layer.
    if (layer.inputs() == units_ && layer.weight.outputs != 3 * units_) {
      tensors_.refuse_shape(weights_.at(key + layout.weight),
                            matrix_shape(layout.output_major, layer.weight.inputs, {3 * units_}));
    }
    return layer;
  }

  // A norm is as wide as the layer's input or as its output, depending on where it stands.
  NormParameters read_norm(const std::string& layer, std::size_t inputs) {
    NormParameters norm;
    norm.weight = tensors_.vector(layer + "layer_norm.weight", {inputs, units_});
    norm.bias = tensors_.vector(layer + "layer_norm.bias", {norm.weight.size()});
    return norm;
  }

  // Running a layer without one of its tensors would give wrong results in silence.
  void refuse_unread(const std::string& prefix) const {
    for (const StoredTensor& tensor : weights_.starting_with(prefix)) {
      tensors_.refuse_if_unread(tensor, "sru.SRU");
    }
  }

  const WeightSet& weights_;
  const SruLocation& location_;
  std::string first_bias_;
  std::size_t units_;  // of both directions together
  TensorReader tensors_;
};

}  // namespace

SruParameters read_sru_tensors(const WeightSet& weights, const SruLocation& location) {
  return Reader(weights, location).read_model();
}

}  // namespace lanemath
