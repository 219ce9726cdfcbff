#include "formats/weights/onnx/onnx.h"

#include <map>
#include <memory>

#include "dispatch/runtime/error.h"
#include "formats/weights/onnx/model.h"
#include "formats/weights/stored_types.h"

namespace lanemath {
namespace {

// Some exporters keep weights in Constant nodes. The scalars and shapes in the rest are no weights.
bool is_weight(const StoredTensor& constant) {
  const StoredType* type = find_stored_type(constant.dtype);
  if (type == nullptr || constant.dtype == "I64") {
    return false;
  }
  return constant.count > 1 || (type->to_floats != nullptr && !constant.shape.empty());
}

class TensorCollector {
 public:
  explicit TensorCollector(std::vector<StoredTensor>& tensors) : tensors_(tensors) {}

  void collect(const onnx::Graph& graph) {
    for (const StoredTensor& tensor : graph.initializers) {
      add(tensor, tensor.name);
    }
    for (const onnx::Node& node : graph.nodes) {
      const bool is_standard = node.domain.empty() && !node.outputs.empty();
      for (const onnx::Attribute& attribute : node.attributes) {
        for (const onnx::Graph& subgraph : attribute.graphs) {
          collect(subgraph);
        }
        if (is_standard && node.op_type == "Constant" && !attribute.tensors.empty() &&
            is_weight(attribute.tensors.front())) {
          add(attribute.tensors.front(), node.outputs.front());
        }
      }
      // PyTorch stores equal weights once, and gives them their other names with these.
      if (is_standard && node.op_type == "Identity" && !node.inputs.empty()) {
        if (const auto found = latest_.find(node.inputs.front()); found != latest_.end()) {
          add(*found->second, node.outputs.front());
        }
      }
    }
  }

 private:
  void add(const StoredTensor& tensor, const std::string& name) {
    if (tensors_.size() == kMaxOnnxTensors) {
      fail(Failure::bad_file, "the ONNX file has more tensors than the limit of ", kMaxOnnxTensors);
    }
    tensors_.emplace_back(tensor).name = unique_name(name, name.empty(), taken_);
    latest_[name] = &tensor;
  }

  std::vector<StoredTensor>& tensors_;
  std::set<std::string> taken_;
  std::map<std::string_view, const StoredTensor*> latest_;  // by their names in the graph
};

}  // namespace

std::string unique_name(std::string name, bool numbered, std::set<std::string>& taken) {
  for (; numbered || taken.contains(name); numbered = false) {
    name.append("#").append(std::to_string(taken.size()));
  }
  taken.insert(name);
  return name;
}

// The format has no signature, but writers start with a small ir_version, and go on to one of
// ModelProto's next fields.
bool is_onnx(std::string_view start) {
  constexpr std::string_view kNextFields = "\x12\x1A\x22\x28\x32\x3A\x42\x72";
  return start.size() > 2 && start[0] == '\x08' && (start[1] & 0x80) == 0 &&
         kNextFields.find(start[2]) != std::string_view::npos;
}

Contents read_onnx(const Source& source) {
  const auto model = std::make_shared<const onnx::Model>(onnx::read_model(source));
  if (model->opsets.empty() && !model->graph.nodes.empty()) {
    fail(Failure::bad_file, source->name(),
         " is a damaged or truncated ONNX file: it names no opset");
  }
  Contents contents{.metadata = model->metadata, .graph = model};
  TensorCollector collector(contents.tensors);
  collector.collect(model->graph);
  for (const onnx::Function& function : model->functions) {
    collector.collect(function.body);
  }
  return contents;
}

}  // namespace lanemath
