#include "formats/weights/onnx/model.h"

#include <algorithm>
#include <array>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <utility>

#include "dispatch/runtime/error.h"
#include "formats/weights/formats.h"
#include "formats/weights/onnx/tensor.h"
#include "formats/weights/onnx/wire.h"

namespace lanemath::onnx {
namespace {

// The numbers of the fields in onnx.proto.
enum class ModelTag : uint32_t {
  producer = 2,
  domain = 4,
  version = 5,
  description = 6,
  graph = 7,
  opset = 8,
  metadata = 14,
  function = 25,
};
enum class FunctionTag : uint32_t {
  name = 1,
  input = 4,
  output = 5,
  attribute = 6,
  node = 7,
  opset = 9,
  domain = 10,
  attribute_with_default = 11,
  overload = 13,
};
enum class GraphTag : uint32_t {
  node = 1,
  name = 2,
  initializer = 5,
  input = 11,
  output = 12,
  sparse_initializer = 15,
};
enum class NodeTag : uint32_t { input = 1, output, name, op_type, attribute, domain = 7, overload };
enum class AttributeTag : uint32_t {
  name = 1,
  one_float,
  one_integer,
  one_text,
  one_tensor,
  one_graph,
  floats,
  integers,
  texts,
  tensors,
  graphs,
  type = 20,
  reference,
  sparse_tensor,
};
enum class OpsetTag : uint32_t { domain = 1, version };
enum class SparseTag : uint32_t { values = 1, indices };
enum class ValueTag : uint32_t { name = 1, type };
enum class TypeTag : uint32_t { tensor = 1, sequence = 4, map, sparse = 8, optional };
enum class TensorTypeTag : uint32_t { element_type = 1, shape };
enum class ShapeTag : uint32_t { dimension = 1 };
enum class DimensionTag : uint32_t { size = 1, name };

// AttributeProto's types 1 to 5 are single values of these kinds, and 6 to 10 are lists of them.
// The field that holds an attribute's value has the number after that of its type.
constexpr std::array kKinds{Attribute::Kind::floats, Attribute::Kind::integers,
                            Attribute::Kind::texts, Attribute::Kind::tensors,
                            Attribute::Kind::graphs};
constexpr auto kLastSingleType = static_cast<int64_t>(kKinds.size());
constexpr int64_t kLastListType = 2 * kLastSingleType;

class ModelReader {
 public:
  explicit ModelReader(Wire& wire) : wire_(wire), tensors_(wire) {}

  Model read_model();
  [[nodiscard]] const std::vector<ExternalTensor>& external() const { return tensors_.external(); }

 private:
  void read_function(Range message, Function& function);
  void read_graph(Range message, Graph& graph);
  void read_node(Range message, Node& node);
  void read_attribute(Range message, Attribute& attribute);
  void read_attribute_value(const Field& field, Attribute& attribute);
  void read_value_info(Range message, ValueInfo& value);
  void read_tensor_type(Range message, ValueInfo& value);
  void read_dimension(Range message, Dimension& dimension);
  void read_opset(Range message, Opsets& opsets);
  std::string read_sparse_tensor(Range message);
  std::string read_domain(const Field& field);

  Wire& wire_;
  TensorDecoder tensors_;
  std::size_t depth_ = 0;
  std::size_t nodes_ = 0;
};

Model ModelReader::read_model() {
  require_onnx(*wire_.source());
  Model model;
  std::size_t graphs = 0;
  wire_.for_each_field({0, wire_.source()->size()}, [&](const Field& field) {
    switch (ModelTag{field.tag}) {
      case ModelTag::producer:
        model.producer = wire_.text(field);
        break;
      case ModelTag::domain:
        model.domain = wire_.text(field);
        break;
      case ModelTag::version:
        model.version = wire_.integer(field);
        break;
      case ModelTag::description:
        model.description = wire_.text(field);
        break;
      case ModelTag::graph:
        read_graph(wire_.message(field), model.graph);
        ++graphs;
        break;
      case ModelTag::opset:
        read_opset(wire_.message(field), model.opsets);
        break;
      case ModelTag::metadata:
        model.metadata.insert(wire_.entry(field));
        break;
      case ModelTag::function:
        read_function(wire_.message(field), wire_.add(model.functions));
        break;
    }
  });
  if (graphs != 1) {
    fail(Failure::bad_file, wire_.source()->name(), " starts as an ONNX file does, but has ",
         graphs, " graphs; it is truncated, or another kind of protobuf file");
  }
  return model;
}

void ModelReader::read_function(Range message, Function& function) {
  wire_.for_each_field(message, [&](const Field& field) {
    switch (FunctionTag{field.tag}) {
      case FunctionTag::name:
        function.name = wire_.name(field);
        break;
      case FunctionTag::input:
        wire_.add(function.body.inputs).name = wire_.name(field);
        break;
      case FunctionTag::output:
        wire_.add(function.body.outputs).name = wire_.name(field);
        break;
      case FunctionTag::attribute:
        wire_.add(function.attributes).name = wire_.name(field);
        break;
      case FunctionTag::node:
        read_node(wire_.message(field), wire_.add(function.body.nodes));
        break;
      case FunctionTag::opset:
        read_opset(wire_.message(field), function.opsets);
        break;
      case FunctionTag::domain:
        function.domain = read_domain(field);
        break;
      case FunctionTag::attribute_with_default:
        read_attribute(wire_.message(field), wire_.add(function.attributes));
        break;
      case FunctionTag::overload:
        function.overload = wire_.name(field);
        break;
    }
  });
}

void ModelReader::read_graph(Range message, Graph& graph) {
  wire_.require_within(++depth_, kMaxGraphDepth, "levels of subgraphs");
  wire_.for_each_field(message, [&](const Field& field) {
    switch (GraphTag{field.tag}) {
      case GraphTag::node:
        read_node(wire_.message(field), wire_.add(graph.nodes));
        break;
      case GraphTag::name:
        graph.name = wire_.text(field);
        break;
      case GraphTag::initializer:
        wire_.add(graph.initializers) = tensors_.decode(wire_.message(field));
        break;
      case GraphTag::input:
        read_value_info(wire_.message(field), wire_.add(graph.inputs));
        break;
      case GraphTag::output:
        read_value_info(wire_.message(field), wire_.add(graph.outputs));
        break;
      case GraphTag::sparse_initializer:
        wire_.add(graph.sparse_initializers) = read_sparse_tensor(wire_.message(field));
        break;
    }
  });
  --depth_;
}

void ModelReader::read_node(Range message, Node& node) {
  wire_.require_within(++nodes_, kMaxNodes, "nodes");
  wire_.for_each_field(message, [&](const Field& field) {
    switch (NodeTag{field.tag}) {
      case NodeTag::input:
        wire_.add(node.inputs) = wire_.name(field);
        break;
      case NodeTag::output:
        wire_.add(node.outputs) = wire_.name(field);
        break;
      case NodeTag::name:
        node.name = wire_.name(field);
        break;
      case NodeTag::op_type:
        node.op_type = wire_.name(field);
        break;
      case NodeTag::attribute:
        read_attribute(wire_.message(field), wire_.add(node.attributes));
        wire_.require_within(node.attributes.size(), kMaxAttributes, "attributes in one node");
        break;
      case NodeTag::domain:
        node.domain = read_domain(field);
        break;
      case NodeTag::overload:
        node.overload = wire_.name(field);
        break;
    }
  });
}

// The type is written last, and says which field counts. The oldest files have none.
void ModelReader::read_attribute(Range message, Attribute& attribute) {
  int64_t type = 0;
  int64_t type_present = 0;
  wire_.for_each_field(message, [&](const Field& field) {
    const AttributeTag tag{field.tag};
    if (tag == AttributeTag::name) {
      attribute.name = wire_.name(field);
    } else if (tag == AttributeTag::type) {
      type = wire_.integer(field);
    } else if (tag == AttributeTag::reference) {
      attribute.reference = wire_.name(field);
    } else if (tag == AttributeTag::sparse_tensor) {
      read_sparse_tensor(wire_.message(field));
    } else if (tag <= AttributeTag::graphs) {
      type_present = field.tag - 1;
    }
  });
  type = type == 0 ? type_present : type;
  if (type < 1 || type > kLastListType) {
    return;
  }
  attribute.kind = kKinds.at(static_cast<std::size_t>(type - 1) % kKinds.size());

  const bool is_single = type <= kLastSingleType;
  // A writer may leave out a single value that is zero or empty.
  Field single{.type = Field::Type::delimited};
  wire_.for_each_field(message, [&](const Field& field) {
    if (field.tag == type + 1 && is_single) {
      single = field;
    } else if (field.tag == type + 1) {
      read_attribute_value(field, attribute);
    }
  });
  if (is_single && attribute.reference.empty()) {
    read_attribute_value(single, attribute);
    attribute.floats.resize(attribute.kind == Attribute::Kind::floats ? 1 : 0);
    attribute.integers.resize(attribute.kind == Attribute::Kind::integers ? 1 : 0);
  }
}

void ModelReader::read_attribute_value(const Field& field, Attribute& attribute) {
  switch (attribute.kind) {
    case Attribute::Kind::floats:
      wire_.append_floats(field, attribute.floats);
      break;
    case Attribute::Kind::integers:
      wire_.for_each_integer(field, [&](int64_t value) { wire_.add(attribute.integers) = value; });
      break;
    case Attribute::Kind::texts:
      wire_.add(attribute.texts) = wire_.text(field);
      break;
    case Attribute::Kind::tensors:
      wire_.add(attribute.tensors) = tensors_.decode(wire_.message(field));
      break;
    case Attribute::Kind::graphs:
      read_graph(wire_.message(field), wire_.add(attribute.graphs));
      break;
    case Attribute::Kind::other:
      break;
  }
}

void ModelReader::read_value_info(Range message, ValueInfo& value) {
  const auto read_type = [&](const Field& field) {
    switch (TypeTag{field.tag}) {
      case TypeTag::tensor:
        read_tensor_type(wire_.message(field), value);
        break;
      case TypeTag::sequence:
        value.dtype = "sequence";
        break;
      case TypeTag::map:
        value.dtype = "map";
        break;
      case TypeTag::sparse:
        value.dtype = "sparse";
        break;
      case TypeTag::optional:
        value.dtype = "optional";
        break;
    }
  };
  wire_.for_each_field(message, [&](const Field& field) {
    if (ValueTag{field.tag} == ValueTag::name) {
      value.name = wire_.name(field);
    } else if (ValueTag{field.tag} == ValueTag::type) {
      wire_.for_each_field(wire_.message(field), read_type);
    }
  });
}

void ModelReader::read_tensor_type(Range message, ValueInfo& value) {
  wire_.for_each_field(message, [&](const Field& field) {
    if (TensorTypeTag{field.tag} == TensorTypeTag::element_type) {
      const int64_t type = wire_.integer(field);
      value.dtype = type == 0 ? "" : dtype_name(type);
    } else if (TensorTypeTag{field.tag} == TensorTypeTag::shape) {
      std::vector<Dimension>& shape = value.shape.emplace();
      wire_.for_each_field(wire_.message(field), [&](const Field& part) {
        if (ShapeTag{part.tag} == ShapeTag::dimension) {
          read_dimension(wire_.message(part), wire_.add(shape));
        }
      });
    }
  });
}

void ModelReader::read_dimension(Range message, Dimension& dimension) {
  wire_.for_each_field(message, [&](const Field& field) {
    if (DimensionTag{field.tag} == DimensionTag::size) {
      dimension = {std::max<int64_t>(wire_.integer(field), -1), {}};
    } else if (DimensionTag{field.tag} == DimensionTag::name) {
      dimension = {-1, wire_.name(field)};
    }
  });
}

void ModelReader::read_opset(Range message, Opsets& opsets) {
  std::string domain;
  int64_t version = 0;
  wire_.for_each_field(message, [&](const Field& field) {
    if (OpsetTag{field.tag} == OpsetTag::domain) {
      domain = read_domain(field);
    } else if (OpsetTag{field.tag} == OpsetTag::version) {
      version = wire_.integer(field);
    }
  });
  wire_.count_memory(2 * sizeof(Opsets::value_type));  // with its place in the map
  opsets[domain] = version;
}

// Gives its name.
std::string ModelReader::read_sparse_tensor(Range message) {
  std::string name;
  wire_.for_each_field(message, [&](const Field& field) {
    if (SparseTag{field.tag} == SparseTag::values) {
      name = tensors_.decode(wire_.message(field)).name;
    } else if (SparseTag{field.tag} == SparseTag::indices) {
      tensors_.decode(wire_.message(field));  // which may be external
    }
  });
  return name;
}

std::string ModelReader::read_domain(const Field& field) {
  std::string domain = wire_.name(field);
  return domain == "ai.onnx" ? "" : domain;
}

// Copies a message, and takes from the front of `external` the tensors that lie in it.
void embed(Wire& wire, Range message, std::span<const ExternalTensor>& external,
           std::string& bytes) {
  const ExternalTensor* tensor = nullptr;
  if (!external.empty() && external.front().message.begin == message.begin) {
    tensor = external.data();
    external = external.subspan(1);
  }
  wire.for_each_field(message, [&](const Field& field) {
    const TensorTag tag{field.tag};
    if (!external.empty() && external.front().message.begin < field.bytes.end) {
      std::string inner;
      embed(wire, field.bytes, external, inner);
      protozero::pbf_writer(bytes).add_bytes(field.tag, inner);
    } else if (tensor == nullptr ||
               (tag != TensorTag::external_data && tag != TensorTag::data_location)) {
      bytes += wire.view({field.start, field.bytes.end});
    }
  });
  if (tensor != nullptr) {
    protozero::pbf_writer(bytes).add_bytes(
        static_cast<uint32_t>(TensorTag::raw_data),
        tensor->file->read_text(tensor->elements.begin, tensor->elements.size()));
  }
}

}  // namespace

Model read_model(const Source& source) {
  Wire wire(source);
  return ModelReader(wire).read_model();
}

std::string self_contained(const Source& source) {
  constexpr uint64_t kMaxProtobufBytes = INT32_MAX;
  Wire wire(source);
  ModelReader reader(wire);
  reader.read_model();
  std::vector<ExternalTensor> external = reader.external();
  if (external.empty()) {
    return source->read_text(0, source->size());
  }
  uint64_t size = source->size();
  for (const ExternalTensor& tensor : external) {
    size += tensor.elements.size();
    if (size > kMaxProtobufBytes) {
      fail(Failure::unsupported, source->name(),
           " and its external data pass the 2 GiB that one ONNX file can hold");
    }
  }
  std::ranges::sort(external, {},
                    [](const ExternalTensor& tensor) { return tensor.message.begin; });
  std::span<const ExternalTensor> rest = external;
  std::string bytes;
  embed(wire, {0, source->size()}, rest, bytes);
  return bytes;
}

}  // namespace lanemath::onnx
