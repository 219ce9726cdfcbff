#include "tests/support/checkpoint.h"

#include <sstream>

#include "tests/support/outcome.h"

namespace lanemath::test {

std::string safetensors_with(const std::string& header, const std::string& data) {
  const uint64_t size = header.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size) + header + data;
}

std::string to_safetensors(const StateDict& tensors, const std::string& metadata) {
  std::ostringstream header;
  std::string data;
  header << R"({"__metadata__":)" << metadata;
  for (const auto& [name, tensor] : tensors) {
    header << ",\"" << name << R"(":{"dtype":"F32","shape":[)";
    for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
      header << (axis == 0 ? "" : ",") << tensor.shape[axis];
    }
    header << R"(],"data_offsets":[)" << data.size() << ",";
    data.append(reinterpret_cast<const char*>(tensor.values.data()),
                tensor.values.size() * sizeof(float));
    header << data.size() << "]}";
  }
  return safetensors_with(header.str() + "}", data);
}

Weights weights_of(const StateDict& tensors) {
  std::vector<lanemath_named_tensor> views;
  for (const auto& [name, tensor] : tensors) {
    views.push_back({name.c_str(),
                     {const_cast<float*>(tensor.values.data()), LANEMATH_FLOAT32,
                      static_cast<int32_t>(tensor.shape.size()), tensor.shape.data(), nullptr}});
  }
  lanemath_weights* weights = nullptr;
  must_succeed(lanemath_weights_from_tensors(views.data(), std::ssize(views), &weights));
  return Weights(weights);
}

Weights weights_of(const std::string& file) {
  lanemath_weights* weights = nullptr;
  must_succeed(lanemath_weights_from_bytes(file.data(), std::ssize(file), &weights));
  return Weights(weights);
}

}  // namespace lanemath::test
