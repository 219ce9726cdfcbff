#include "tests/support/onnx_file.h"

namespace lanemath::test::onnx {
namespace {

std::string varint(uint64_t value) {
  std::string encoded;
  for (; value >= 0x80; value >>= 7) {
    encoded += static_cast<char>(value | 0x80);
  }
  return encoded + static_cast<char>(value);
}

std::string each(int tag, const Names& values) {
  std::string fields;
  for (const std::string& value : values) {
    fields += bytes(tag, value);
  }
  return fields;
}

std::string each(int tag, const std::vector<int64_t>& values) {
  std::string fields;
  for (const int64_t value : values) {
    fields += number(tag, value);
  }
  return fields;
}

std::string attribute(const std::string& name, const std::string& value) {
  return bytes(5, bytes(1, name) + value);
}

}  // namespace

std::string number(int tag, int64_t value) { return varint(tag << 3) + varint(value); }

std::string bytes(int tag, const std::string& contents) {
  return varint(tag << 3 | 2) + varint(contents.size()) + contents;
}

std::string entry(int tag, const std::string& key, const std::string& value) {
  return bytes(tag, bytes(1, key) + bytes(2, value));
}

std::string tensor_head(const std::string& name, const std::vector<int64_t>& shape, int type) {
  return each(1, shape) + number(2, type) + bytes(8, name);
}

std::string tensor(const std::string& name, const NamedValues& values) {
  return tensor_head(name, values.shape) + bytes(9, raw(values.values));
}

std::string tensor(const std::string& name, const std::vector<int64_t>& integers) {
  return tensor_head(name, {std::ssize(integers)}, kInt64) + bytes(9, raw(integers));
}

std::string named(const std::string& name) { return bytes(3, name); }

std::string integer(const std::string& name, int64_t value) {
  return attribute(name, number(3, value));
}

std::string integers(const std::string& name, const std::vector<int64_t>& values) {
  return attribute(name, each(8, values));
}

std::string text(const std::string& name, const std::string& value) {
  return attribute(name, bytes(4, value));
}

std::string texts(const std::string& name, const Names& values) {
  return attribute(name, each(9, values));
}

std::string subgraph(const std::string& name, const std::string& graph) {
  return attribute(name, bytes(6, graph));
}

std::string node(const std::string& op_type, const Names& inputs, const Names& outputs,
                 const std::string& fields) {
  return bytes(1, each(1, inputs) + each(2, outputs) + bytes(4, op_type) + fields);
}

std::string constant(const std::string& output, const std::string& tensor) {
  return node("Constant", {}, {output}, attribute("value", bytes(5, tensor)));
}

std::string initializer(const std::string& tensor) { return bytes(5, tensor); }

std::string initializers(const StateDict& tensors) {
  std::string fields;
  for (const auto& [name, values] : tensors) {
    fields += initializer(tensor(name, values));
  }
  return fields;
}

std::string input(const std::string& name, const std::vector<int64_t>& shape, int type) {
  std::string axes;
  for (const int64_t size : shape) {
    axes += bytes(1, size < 0 ? bytes(2, "free") : number(1, size));
  }
  return bytes(11, bytes(1, name) + bytes(2, bytes(1, number(1, type) + bytes(2, axes))));
}

std::string output(const std::string& name) { return bytes(12, bytes(1, name)); }

std::string model(const std::string& graph, int opset) {
  return number(1, 9) + bytes(2, "test") + bytes(7, graph) + bytes(8, number(2, opset));
}

}  // namespace lanemath::test::onnx
