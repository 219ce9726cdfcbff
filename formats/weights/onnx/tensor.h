// ONNX's TensorProto, whose elements lie in the model's file or in one beside it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "formats/weights/folder.h"
#include "formats/weights/metadata.h"
#include "formats/weights/onnx/wire.h"
#include "formats/weights/stored_tensor.h"

namespace lanemath::onnx {

enum class TensorTag : uint32_t {
  dims = 1,
  data_type = 2,
  float_data = 4,
  int32_data = 5,
  int64_data = 7,
  name = 8,
  raw_data = 9,
  double_data = 10,
  uint64_data = 11,
  external_data = 13,
  data_location = 14,
};

struct ElementType {
  const char* name;
  std::size_t bits;
  TensorTag list;  // where the elements are, if they are not raw
};

struct ExternalTensor {
  Range message;  // in the model's file
  Source file;
  Range elements;
};

class TensorDecoder {
 public:
  explicit TensorDecoder(Wire& wire);

  // Strings, and types that are newer than this reader, get no source.
  StoredTensor decode(Range message);

  // Those that were decoded so far.
  [[nodiscard]] const std::vector<ExternalTensor>& external() const { return external_; }

 private:
  class SmallTensors;

  void place_inside(StoredTensor& tensor, Range elements);
  void place_listed(StoredTensor& tensor, Range message, const ElementType& type);
  void place_outside(StoredTensor& tensor, const Metadata& external, std::size_t bytes);

  Wire& wire_;
  std::shared_ptr<SmallTensors> small_;
  CheckpointFolder folder_;
  uint64_t external_bytes_ = 0;
  std::vector<ExternalTensor> external_;
};

}  // namespace lanemath::onnx
