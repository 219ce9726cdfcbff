// ONNX's TensorProto, whose elements lie in the model's file or in one beside it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/weights/metadata.h"
#include "formats/weights/onnx/wire.h"
#include "formats/weights/stored_tensor.h"

namespace lanemath::onnx {

class TensorDecoder {
 public:
  explicit TensorDecoder(Wire& wire) : wire_(wire) {}

  // A Constant node's tensor takes the `name` of the node's output. Integers in a long list, and
  // types that nothing here can read, get no source.
  StoredTensor decode(Range message, std::optional<std::string> name = std::nullopt);

 private:
  void place_outside(StoredTensor& tensor, const Metadata& external, std::size_t bytes);

  Wire& wire_;
  std::map<std::string, Source> files_;  // by location, so that each is opened once
};

// The elements of a short I64 tensor, such as axes or a shape. Empty for any other.
std::vector<int64_t> short_integers(const StoredTensor& tensor);

}  // namespace lanemath::onnx
