#include "formats/weights/onnx/onnx.h"

#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/weights/onnx/graph.h"
#include "formats/weights/onnx/model.h"

namespace lanemath {

// The format has no signature, but writers start with a small ir_version, and go on to one of
// ModelProto's next fields.
bool is_onnx(std::string_view start) {
  constexpr std::string_view kNextFields = "\x12\x1A\x22\x28\x32\x3A\x42\x72";
  return start.size() > 2 && start[0] == '\x08' && (start[1] & 0x80) == 0 &&
         kNextFields.find(start[2]) != std::string_view::npos;
}

Contents read_onnx(const Source& source) {
  onnx::Model model = onnx::read_model(source);
  Contents contents{.metadata = std::move(model.metadata)};
  onnx::GraphReader graphs(contents);
  graphs.read_graph(model.graph);
  for (const onnx::Function& function : model.functions) {
    graphs.read_graph(function.body);
  }
  if (!model.opsets.contains("") && !contents.nodes.empty()) {
    fail(Failure::bad_file, source->name(),
         " is a damaged or truncated ONNX file: it names no opset");
  }
  for (onnx::RecurrentNode& node : contents.nodes) {
    node.opset = model.opsets[""];
  }
  return contents;
}

}  // namespace lanemath
