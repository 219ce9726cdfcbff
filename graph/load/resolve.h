// From a file's graph to nodes that can be planned: functions are inlined, names become numbers,
// and only what the outputs need is kept, in an order in which it can run.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/weights/onnx/model.h"
#include "graph/ops/node.h"

namespace lanemath::graph {

// With functions inlined.
inline constexpr std::size_t kMaxNodes = 250'000;
inline constexpr std::size_t kMaxNesting = 32;  // of subgraphs and calls of functions

// It points into the model.
struct Resolved {
  Body body;
  std::vector<std::string> names;           // by value
  std::vector<const StoredTensor*> stored;  // by value; null for one that is computed
  std::vector<const onnx::ValueInfo*> inputs;
};

// `outputs` replace the file's, unless there are none.
Resolved resolve(const onnx::Model& model, std::span<const std::string> outputs);

}  // namespace lanemath::graph
