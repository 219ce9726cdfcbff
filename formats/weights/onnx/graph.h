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

#include "formats/weights/onnx/node.h"
#include "formats/weights/onnx/tensor.h"
#include "formats/weights/onnx/wire.h"
#include "formats/weights/weight_set.h"

namespace lanemath::onnx {

inline constexpr std::size_t kMaxGraphDepth = 32;
inline constexpr std::size_t kMaxNames =
    500'000;  // of tensors, and of the values that are followed
inline constexpr std::size_t kMaxRecurrentNodes = 20'000;

class GraphReader {
 public:
  GraphReader(Wire& wire, Contents& contents) : wire_(wire), tensors_(wire), contents_(contents) {}

  void read_graph(Range message);

  // A FunctionProto, whose inputs count as computed.
  void read_function(Range message);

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

  void read_nodes(Range message, uint32_t tag);
  void read_node(const Node& node);
  Value follow(const Node& node);
  [[nodiscard]] Value follow_reshaping(const Node& node) const;
  Value add_constant(const Node& node, Range tensor);
  Value add_recurrent(const Node& node);
  void publish(StoredTensor tensor);

  void define(const std::string& name, Value value);
  [[nodiscard]] Value look_up(std::string_view name) const;
  [[nodiscard]] std::vector<int64_t> integers_in(std::string_view name) const;

  Wire& wire_;
  TensorDecoder tensors_;
  Contents& contents_;
  std::vector<std::map<std::string, Value, std::less<>>> scopes_;  // a subgraph sees its parents'
  std::size_t defined_ = 0;
  std::set<std::string> tensor_names_;
  std::set<std::string> node_names_;
};

}  // namespace lanemath::onnx
