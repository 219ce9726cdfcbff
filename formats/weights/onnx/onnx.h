// Reads an ONNX ModelProto: its stored tensors, its metadata and its recurrent nodes.
#pragma once

#include <string_view>

#include "formats/weights/byte_source.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

inline constexpr const char* kOnnxFormat = "onnx";

bool is_onnx(std::string_view start);

Contents read_onnx(const Source& source);

}  // namespace lanemath
