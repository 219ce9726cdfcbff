#include "formats/weights/onnx/node.h"

#include <algorithm>
#include <utility>

namespace lanemath::onnx {
namespace {

enum class NodeTag : uint32_t { input = 1, output, name, op_type, attribute, domain = 7 };

enum class AttributeTag : uint32_t {
  name = 1,
  integer = 3,
  text = 4,
  tensor = 5,
  graph = 6,
  integers = 8,
  texts = 9,
  graphs = 11,
};

// No list that matters here is as long, and others, such as a tree ensemble's, can be huge.
constexpr std::size_t kLongestKeptList = 8;

void decode_attribute(Wire& wire, Range message, Node& node) {
  std::string name;
  Attribute attribute;
  wire.for_each_field(message, [&](const Field& field) {
    switch (AttributeTag{field.tag}) {
      case AttributeTag::name:
        name = wire.text(field);
        break;
      case AttributeTag::integer:
      case AttributeTag::integers:
        wire.for_each_integer(field, [&](int64_t value) {
          if (attribute.integers.size() < kLongestKeptList) {
            attribute.integers.push_back(value);
          }
        });
        break;
      case AttributeTag::text:
      case AttributeTag::texts:
        if (attribute.texts.size() < kLongestKeptList) {
          attribute.texts.push_back(wire.word(field));
        }
        break;
      case AttributeTag::tensor:
        node.tensor = wire.message(field);
        break;
      case AttributeTag::graph:
      case AttributeTag::graphs:
        node.subgraphs.push_back(wire.message(field));
        wire.require_within(node.subgraphs.size(), kMaxNodeParts, "subgraphs in one node");
        break;
    }
  });
  node.attributes[name] = std::move(attribute);
}

}  // namespace

std::vector<int64_t> Node::integers(std::string_view attribute) const {
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? std::vector<int64_t>{} : found->second.integers;
}

Node decode_node(Wire& wire, Range message) {
  Node node;
  wire.for_each_field(message, [&](const Field& field) {
    switch (NodeTag{field.tag}) {
      case NodeTag::input:
        node.inputs.push_back(wire.text(field));
        break;
      case NodeTag::output:
        node.outputs.push_back(wire.text(field));
        break;
      case NodeTag::name:
        node.name = wire.text(field);
        break;
      case NodeTag::op_type:
        node.op_type = wire.text(field);
        break;
      case NodeTag::attribute:
        decode_attribute(wire, wire.message(field), node);
        break;
      case NodeTag::domain:
        node.domain = wire.text(field);
        break;
    }
    wire.require_within(std::max({node.inputs.size(), node.outputs.size(), node.attributes.size()}),
                        kMaxNodeParts, "inputs, outputs or attributes in one node");
  });
  return node;
}

}  // namespace lanemath::onnx
