#include "formats/loading/saving.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "dispatch/os/os.h"
#include "formats/loading/arguments.h"
#include "formats/loading/rnn/keys.h"

namespace lanemath {
namespace {

// Outside the heap, which would keep the memory after the set is gone.
class OwnFloats final : public ByteSource {
 public:
  explicit OwnFloats(std::size_t count)
      : size_(count * sizeof(float)), pages_(os::allocate_pages(size_)) {}

  [[nodiscard]] float* values() { return reinterpret_cast<float*>(pages_.get()); }
  [[nodiscard]] std::size_t size() const override { return size_; }
  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    std::copy_n(pages_.get() + offset, bytes.size(), bytes.data());
  }

 private:
  std::size_t size_;
  os::Pages pages_;
};

class SetWriter {
 public:
  // As [outputs][inputs].
  void matrix(std::string name, const WeightMatrix& matrix) {
    const auto outputs = static_cast<int64_t>(matrix.outputs);
    matrix.read(add(std::move(name), {outputs, static_cast<int64_t>(matrix.inputs)}));
    if (!matrix.output_major) {
      contents_.tensors.back().strides = {1, outputs};
    }
  }

  // An empty one is left out.
  void vector(std::string name, std::span<const float> values) {
    if (!values.empty()) {
      std::ranges::copy(values, add(std::move(name), {std::ssize(values)}));
    }
  }

  void arguments(const JsonObjectText& object) {
    contents_.metadata.emplace(kSavedArguments, object.text());
  }

  WeightSet finish() { return WeightSet(std::move(contents_)); }

 private:
  float* add(std::string name, std::vector<int64_t> shape) {
    StoredTensor& tensor = contents_.tensors.emplace_back();
    tensor.name = std::move(name);
    tensor.dtype = "F32";
    tensor.set_shape(std::move(shape));
    const auto floats = std::make_shared<OwnFloats>(tensor.count);
    tensor.source = floats;
    return floats->values();
  }

  Contents contents_;
};

struct SavedArgument {
  const char* name;
  const char* json;
  bool applies = true;
};

const char* json_of(bool flag) { return flag ? "true" : "false"; }

// What was assumed is left out, so that a copy still reports it.
JsonObjectText without_assumed(std::initializer_list<SavedArgument> arguments,
                               const std::string& assumed) {
  const Json left_out = parse_json(assumed, Failure::invalid_argument, "assumed");
  JsonObjectText object;
  for (const auto& [name, json, applies] : arguments) {
    if (applies && left_out.find(name) == nullptr) {
      object.add(name, json);
    }
  }
  return object;
}

}  // namespace

WeightSet save(const RnnParameters& model) {
  const RnnConfig& config = model.config;
  SetWriter set;
  for (std::size_t index = 0; index < model.directions.size(); ++index) {
    const RnnDirectionParameters& direction = model.directions[index];
    const std::string suffix =
        config.is_cell ? "" : key_suffix(index / config.directions(), index % config.directions());
    set.matrix("weight_ih" + suffix, direction.weight_ih);
    set.matrix("weight_hh" + suffix, direction.weight_hh);
    if (direction.weight_hr) {
      set.matrix("weight_hr" + suffix, *direction.weight_hr);
    }
    set.vector("bias_ih" + suffix, direction.bias_ih);
    set.vector("bias_hh" + suffix, direction.bias_hh);
    set.vector("weight_peephole" + suffix, direction.peepholes);
  }
  JsonObjectText arguments = without_assumed(
      {{"assume_defaults", json_of(config.assume_defaults)},
       {"batch_first", "false", !config.batch_first},
       {"nonlinearity", config.relu ? R"("relu")" : R"("tanh")", config.cell == RnnCell::rnn},
       {"reverse", "true", config.reverse},
       {"linear_before_reset", "false",
        config.cell == RnnCell::gru && !config.linear_before_reset}},
      config.assumed);
  if (config.batch_first) {
    arguments.add_flag("batch_first", true);  // even if assumed, as from an ONNX node's layout
  }
  set.arguments(arguments);
  return set.finish();
}

// In the keys of version 3.0, which keeps a projection of any width.
WeightSet save(const SruParameters& model) {
  SetWriter set;
  if (model.input_to_hidden) {
    set.matrix("input_to_hidden.weight", *model.input_to_hidden);
  }
  for (std::size_t index = 0; index < model.layers.size(); ++index) {
    const SruLayerParameters& layer = model.layers[index];
    const std::string key = "rnn_lst." + std::to_string(index) + ".";
    if (layer.projection) {
      set.matrix(key + "transform_module.0.weight", *layer.projection);
    }
    set.matrix(key + (layer.projection ? "transform_module.1.weight" : "transform_module.weight"),
               layer.weight);
    set.vector(key + "weight_c", layer.weight_c);
    set.vector(key + "bias", layer.bias);
    set.vector(key + "scale_x", {&layer.scale_x, 1});
    if (layer.norm) {
      set.vector(key + "layer_norm.weight", layer.norm->weight);
      set.vector(key + "layer_norm.bias", layer.norm->bias);
    }
  }
  const SruConfig& config = model.config;
  const bool shows_skip = model.layers.front().inputs() != model.layers.front().units();
  set.arguments(
      without_assumed({{"assume_defaults", "true", config.assumed != "{}"},
                       {"bidirectional", json_of(config.bidirectional)},
                       {"use_tanh", json_of(config.use_tanh)},
                       {"has_skip_term", json_of(config.has_skip_term), !shows_skip},
                       {"normalize_after", json_of(config.normalize_after)},
                       {"proj_input_to_hidden_first", json_of(config.proj_input_to_hidden_first)},
                       {"nn_rnn_compatible_return", json_of(config.nn_rnn_compatible_return)},
                       {"batch_first", "true", config.batch_first}},
                      config.assumed));
  return set.finish();
}

WeightSet save(const LinearParameters& layer) {
  SetWriter set;
  set.matrix("weight", layer.weight);
  set.vector("bias", layer.bias);
  return set.finish();
}

}  // namespace lanemath
