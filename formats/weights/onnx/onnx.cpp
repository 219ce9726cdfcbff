#include "formats/weights/onnx/onnx.h"

#include <optional>
#include <string>
#include <vector>

#include "dispatch/runtime/error.h"
#include "formats/weights/onnx/graph.h"
#include "formats/weights/onnx/wire.h"

namespace lanemath {
namespace {

using onnx::Field;

enum class ModelTag : uint32_t { graph = 7, opset_import = 8, metadata_props = 14, functions = 25 };
enum class OpsetTag : uint32_t { domain = 1, version = 2 };

// The version, if it is that of ONNX's own operators.
std::optional<int64_t> standard_opset(onnx::Wire& wire, Range message) {
  std::string domain;
  int64_t version = 0;
  wire.for_each_field(message, [&](const Field& field) {
    if (OpsetTag{field.tag} == OpsetTag::domain) {
      domain = wire.text(field);
    } else if (OpsetTag{field.tag} == OpsetTag::version) {
      version = wire.integer(field);
    }
  });
  return onnx::is_standard_domain(domain) ? std::optional(version) : std::nullopt;
}

}  // namespace

// The format has no signature, but writers start with a small ir_version, and go on to one of
// ModelProto's next fields.
bool is_onnx(std::string_view start) {
  constexpr std::string_view kNextFields = "\x12\x1A\x22\x28\x32\x3A\x42\x72";
  return start.size() > 2 && start[0] == '\x08' && (start[1] & 0x80) == 0 &&
         kNextFields.find(start[2]) != std::string_view::npos;
}

Contents read_onnx(const Source& source) {
  onnx::Wire wire(source);
  Contents contents;
  onnx::GraphReader graphs(wire, contents);
  std::size_t graph_count = 0;
  std::optional<int64_t> opset;
  wire.for_each_field({0, source->size()}, [&](const Field& field) {
    switch (ModelTag{field.tag}) {
      case ModelTag::graph:
        graphs.read_graph(wire.message(field));
        ++graph_count;
        break;
      case ModelTag::functions:
        graphs.read_function(wire.message(field));
        break;
      case ModelTag::opset_import:
        if (const auto version = standard_opset(wire, wire.message(field))) {
          opset = version;
        }
        break;
      case ModelTag::metadata_props:
        contents.metadata.insert(wire.entry(field));
        wire.require_within(contents.metadata.size(), onnx::kMaxNames, "entries of metadata");
        break;
    }
  });
  if (graph_count != 1) {
    fail(Failure::bad_file, source->name(), " starts as an ONNX file does, but has ", graph_count,
         " graphs; it is truncated, or another kind of protobuf file");
  }
  if (!opset && !contents.nodes.empty()) {
    wire.refuse("it names no opset");
  }
  for (onnx::RecurrentNode& node : contents.nodes) {
    node.opset = opset.value_or(0);
  }
  return contents;
}

}  // namespace lanemath
