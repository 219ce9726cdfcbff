#include "dispatch/loading/sru/tensors.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "dispatch/runtime/error.h"
#include "dispatch/weights/quoted.h"

namespace lanemath {
namespace {

// Where a layer keeps its matrices, and which way round.
struct KeyLayout {
  const char* weight;
  const char* projection;  // null if it has none
  bool output_major;
};

// For an extent that only the tensor itself can tell.
constexpr std::size_t kAny = 0;

class Reader {
 public:
  Reader(const WeightSet& weights, const SruLocation& location)
      : weights_(weights), location_(location), first_bias_(location.layer(0) + "bias") {}

  SruParameters read_model() {
    units_ = read_units();
    SruParameters model;
    std::size_t inputs = kAny;
    if (const std::string name = location_.prefix + "input_to_hidden.weight"; has(name)) {
      model.input_to_hidden = read_matrix(name, true, kAny, {units_});
      inputs = units_;
    }
    const bool has_norms = any_layer_has_norm();
    for (std::size_t index = 0; index < location_.layers; ++index) {
      SruLayerParameters layer = read_layer(location_.layer(index), inputs);
      if (has_norms) {
        layer.norm = read_norm(location_.layer(index), layer.inputs());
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
    for (std::size_t index = 0; index < location_.layers; ++index) {
      if (!weights_.starting_with(location_.layer(index) + "layer_norm.").empty()) {
        return true;
      }
    }
    return false;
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
    layer.bias = read_vector(key + "bias", {2 * units_});
    layer.weight_c = read_vector(key + "weight_c", {2 * units_});
    layer.scale_x = read_vector(key + "scale_x", {1}).front();

    const KeyLayout layout = layout_of(key);
    if (layout.projection != nullptr) {
      layer.projection = read_matrix(key + layout.projection, layout.output_major, inputs, {kAny});
    }
    layer.weight = read_matrix(key + layout.weight, layout.output_major,
                               layer.projection ? layer.projection->outputs : inputs,
                               {3 * units_, 4 * units_});
    // The fourth term stands in for an input that is too wide or too narrow to skip the layer.
    if (layer.inputs() == units_ && layer.weight.outputs != 3 * units_) {
      refuse_shape(weights_.at(key + layout.weight),
                   matrix_shape(layout.output_major, layer.weight.inputs, {3 * units_}));
    }
    return layer;
  }

  // A norm is as wide as the layer's input or as its output, depending on where it stands.
  NormParameters read_norm(const std::string& layer, std::size_t inputs) {
    NormParameters norm;
    norm.weight = read_vector(layer + "layer_norm.weight", {inputs, units_});
    norm.bias = read_vector(layer + "layer_norm.bias", {norm.weight.size()});
    return norm;
  }

  // The extents that an axis may have.
  using Choices = std::set<std::size_t>;
  using Shape = std::vector<Choices>;

  static Shape matrix_shape(bool output_major, std::size_t inputs, const Choices& outputs) {
    return output_major ? Shape{outputs, {inputs}} : Shape{{inputs}, outputs};
  }

  std::vector<float> read_vector(const std::string& name, const Choices& size) {
    return read(weights_.at(name), Shape{size});
  }

  WeightMatrix read_matrix(const std::string& name, bool output_major, std::size_t inputs,
                           const Choices& outputs) {
    const StoredTensor& tensor = weights_.at(name);
    WeightMatrix matrix;
    matrix.read = [values = read(tensor, matrix_shape(output_major, inputs, outputs))](float* to) {
      std::ranges::copy(values, to);
    };
    matrix.output_major = output_major;
    matrix.inputs = static_cast<std::size_t>(tensor.shape[output_major ? 1 : 0]);
    matrix.outputs = tensor.count / matrix.inputs;
    return matrix;
  }

  std::vector<float> read(const StoredTensor& tensor, const Shape& shape) {
    const auto fits = [](int64_t extent, const Choices& choices) {
      return extent > 0 &&
             (choices.contains(kAny) || choices.contains(static_cast<std::size_t>(extent)));
    };
    if (!std::equal(tensor.shape.begin(), tensor.shape.end(), shape.begin(), shape.end(), fits)) {
      refuse_shape(tensor, shape);
    }
    std::vector<float> values = tensor.read();
    const auto bad = std::find_if(values.begin(), values.end(),
                                  [](float value) { return !std::isfinite(value); });
    if (bad != values.end()) {
      fail(Failure::invalid_argument, "tensor ", Quoted{tensor.name}, " is not finite: element ",
           bad - values.begin(), " is ", *bad, " as a float");
    }
    read_.insert(&tensor);
    return values;
  }

  [[noreturn]] void refuse_shape(const StoredTensor& tensor, const Shape& shape) const {
    std::string expected;
    for (const Choices& choices : shape) {
      const char* separator = expected.empty() ? "" : ", ";
      for (const std::size_t extent : choices) {
        expected += separator;
        expected += extent == kAny ? "1 or more" : std::to_string(extent);
        separator = " or ";
      }
    }
    fail(Failure::invalid_argument, "tensor ", Quoted{tensor.name}, " has shape ",
         ShapeText{tensor.shape}, "; expected [", expected, "] in a model of ", units_,
         " units (half the size of ", Quoted{first_bias_}, ")");
  }

  // Running a layer without one of its tensors would give wrong results in silence.
  void refuse_unread(const std::string& prefix) const {
    for (const StoredTensor& tensor : weights_.starting_with(prefix)) {
      if (!read_.contains(&tensor)) {
        fail(Failure::unsupported, "tensor ", Quoted{tensor.name},
             " is no part of a standard sru.SRU; custom modules are not supported");
      }
    }
  }

  const WeightSet& weights_;
  const SruLocation& location_;
  std::string first_bias_;
  std::size_t units_ = 0;  // of both directions together
  std::set<const StoredTensor*> read_;
};

}  // namespace

SruParameters read_sru_tensors(const WeightSet& weights, const SruLocation& location) {
  return Reader(weights, location).read_model();
}

}  // namespace lanemath
