// An ONNX file as a checkpoint: its stored tensors and its metadata.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include "formats/weights/byte_source.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

inline constexpr std::size_t kMaxOnnxTensors = 500'000;

// Names need not be given, and sibling subgraphs may share them. One that is taken, or that is
// `numbered` anyway, gains '#' and a number.
std::string unique_name(std::string name, bool numbered, std::set<std::string>& taken);

bool is_onnx(std::string_view start);

// The `graph` of the contents is a std::shared_ptr<const onnx::Model>.
Contents read_onnx(const Source& source);

}  // namespace lanemath
