// An ONNX file as plain data, with nothing left out and nothing interpreted. Large tensors stay in
// the file. wire.h has the limits on names and on memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/weights/byte_source.h"
#include "formats/weights/metadata.h"
#include "formats/weights/stored_tensor.h"

namespace lanemath::onnx {

inline constexpr std::size_t kMaxGraphDepth = 32;
inline constexpr std::size_t kMaxNodes = 1'000'000;  // with those of subgraphs and functions
inline constexpr std::size_t kMaxAttributes = 1000;  // of one node

struct Graph;

struct Dimension {
  int64_t size = -1;  // -1 if it is free
  std::string name;   // of a free one, if it has any
};

struct ValueInfo {
  std::string name;
  // A tensor's type, as StoredTensor spells it; or "sequence", "map", "optional" or "sparse"; or
  // empty if the file does not say.
  std::string dtype;
  std::optional<std::vector<Dimension>> shape;
};

// A single value is a list of one.
struct Attribute {
  enum class Kind { other, integers, floats, texts, tensors, graphs };

  std::string name;
  Kind kind = Kind::other;
  std::vector<int64_t> integers;
  std::vector<float> floats;
  std::vector<std::string> texts;
  std::vector<StoredTensor> tensors;
  std::vector<Graph> graphs;
  std::string reference;  // in a function: the caller's attribute that this one stands for
};

struct Node {
  std::string name;
  std::string op_type;
  std::string domain;  // empty for ONNX's own, however the file spells it
  std::string overload;
  std::vector<std::string> inputs;  // one that is left out has an empty name
  std::vector<std::string> outputs;
  std::vector<Attribute> attributes;
};

// Every tensor of numbers or booleans has a source, where its elements lie dense and little-endian.
struct Graph {
  std::string name;
  std::vector<Node> nodes;
  std::vector<StoredTensor> initializers;
  std::vector<std::string> sparse_initializers;  // their names
  std::vector<ValueInfo> inputs;
  std::vector<ValueInfo> outputs;
};

// By domain.
using Opsets = std::map<std::string, int64_t, std::less<>>;

struct Function {
  std::string name;
  std::string domain;
  std::string overload;
  Graph body;                         // whose inputs and outputs have only names
  std::vector<Attribute> attributes;  // one without a default is of the kind `other`
  Opsets opsets;
};

struct Model {
  Graph graph;
  std::vector<Function> functions;
  Opsets opsets;
  Metadata metadata;
  std::string producer;
  std::string domain;
  std::string description;
  int64_t version = 0;
};

// Refuses a file of another format, and says which that is.
Model read_model(const Source& source);

// The file's bytes, with any external data moved into them.
std::string self_contained(const Source& source);

// TensorProto's DataType, as StoredTensor spells it.
std::string dtype_name(int64_t data_type);

}  // namespace lanemath::onnx
