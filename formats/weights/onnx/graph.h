// Finds the tensors and the recurrent nodes of ONNX's GraphProto. Nothing is run: one pass over the
// nodes follows only what shows a weight's origin, or that one layer feeds the next.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/weights/onnx/model.h"
#include "formats/weights/weight_set.h"

namespace lanemath::onnx {

inline constexpr std::size_t kMaxRecurrentNodes = 20'000;

class GraphReader {
 public:
  explicit GraphReader(Contents& contents) : contents_(contents) {}

  void read_graph(const Graph& graph);

 private:
  // What is known of a value. The shapes are those that a recurrent node's output takes on its way
  // to the next.
  struct Value {
    enum class Kind {
      unknown,
      stored,
      transposed,       // anything, with its first two axes swapped
      output,           // [T][D][N][H]
      directions_last,  // [T][N][D][H]
      merged,           // [T][N][D * H]
    };

    Kind kind = Kind::unknown;
    std::size_t node = 0;
    std::shared_ptr<const StoredTensor> tensor{};
  };

  void read_node(const Node& node);
  Value follow(const Node& node);
  [[nodiscard]] Value follow_reshaping(const Node& node) const;
  Value add_constant(const Node& node, StoredTensor tensor);
  Value add_recurrent(const Node& node);
  void publish(StoredTensor tensor);

  void define(const std::string& name, Value value);
  [[nodiscard]] Value look_up(std::string_view name) const;
  [[nodiscard]] std::vector<int64_t> integers_in(std::string_view name) const;

  Contents& contents_;
  std::vector<std::map<std::string, Value, std::less<>>> scopes_;  // a subgraph sees its parents'
  std::set<std::string> tensor_names_;
  std::set<std::string> node_names_;
};

}  // namespace lanemath::onnx
