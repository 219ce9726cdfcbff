// Checkpoints to hand to the library: tensors in memory, and the bytes of safetensors files.
#pragma once

#include <lanemath/weights.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace lanemath::test {

struct NamedValues {
  std::vector<int64_t> shape;
  std::vector<float> values;
};

using StateDict = std::map<std::string, NamedValues>;

// Any header, valid or not, followed by `data`.
std::string safetensors_with(const std::string& header, const std::string& data = "");

// A valid file of F32 tensors. `metadata` is a JSON object of strings.
std::string to_safetensors(const StateDict& tensors, const std::string& metadata = "{}");

struct DestroyWeights {
  void operator()(lanemath_weights* weights) const { lanemath_weights_destroy(weights); }
};
using Weights = std::unique_ptr<lanemath_weights, DestroyWeights>;

// These borrow their argument, and throw if the library refuses it.
Weights weights_of(const StateDict& tensors);
Weights weights_of(const std::string& file);

}  // namespace lanemath::test
