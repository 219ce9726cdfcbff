// Writes ONNX files. A message is its fields' bytes joined with +, so a test can leave out or add
// any field.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/checkpoint.h"

namespace lanemath::test::onnx {

using Names = std::vector<std::string>;

std::string number(int tag, int64_t value);
std::string bytes(int tag, const std::string& contents);
std::string entry(int tag, const std::string& key, const std::string& value);

template <class T>
std::string raw(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// TensorProto: without its elements, and with them as raw_data.
inline constexpr int kFloat = 1;
inline constexpr int kInt64 = 7;
std::string tensor_head(const std::string& name, const std::vector<int64_t>& shape,
                        int type = kFloat);
std::string tensor(const std::string& name, const NamedValues& values);
std::string tensor(const std::string& name, const std::vector<int64_t>& integers);

// Fields of a NodeProto.
std::string named(const std::string& name);
std::string integer(const std::string& name, int64_t value);
std::string integers(const std::string& name, const std::vector<int64_t>& values);
std::string text(const std::string& name, const std::string& value);
std::string texts(const std::string& name, const Names& values);
std::string subgraph(const std::string& name, const std::string& graph);

// Fields of a GraphProto.
std::string node(const std::string& op_type, const Names& inputs, const Names& outputs,
                 const std::string& fields = "");
std::string constant(const std::string& output, const std::string& tensor);
std::string initializer(const std::string& tensor);
std::string initializers(const StateDict& tensors);
std::string input(const std::string& name, const std::vector<int64_t>& shape,  // -1 is "free"
                  int type = kFloat);
std::string output(const std::string& name);

std::string model(const std::string& graph, int opset = 17);

}  // namespace lanemath::test::onnx
