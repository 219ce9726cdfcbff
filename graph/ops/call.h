// What an operator sees of its node: the inputs, the attributes, and where to give the outputs.
#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/ops/planner.h"
#include "graph/ops/table.h"
#include "graph/plan/maps.h"
#include "graph/plan/placing.h"
#include "graph/plan/weights.h"

namespace lanemath::graph {

class Call {
 public:
  // With packings it is being prepared, and only its constant inputs have values.
  Call(Planner& owner, const Node& of, Packings* packings = nullptr);

  [[nodiscard]] std::size_t input_count() const { return inputs_.size(); }
  [[nodiscard]] bool has(std::size_t input) const;
  [[nodiscard]] bool is_constant(std::size_t input) const;
  [[nodiscard]] bool are_constant(const std::vector<std::size_t>& inputs) const;  // or left out

  // These refuse an input that is left out, or of another kind.
  [[nodiscard]] const ValueRef& value(std::size_t input) const;
  [[nodiscard]] const Tensor& tensor(std::size_t input) const;
  [[nodiscard]] const Dims& shape(std::size_t input) const { return tensor(input).shape; }
  [[nodiscard]] Type type(std::size_t input) const { return tensor(input).type; }
  View held(std::size_t input);  // in whichever type holds it
  View as(std::size_t input, Type type);
  View view(std::size_t input);  // in its working type
  View floats(std::size_t input);
  View indices(std::size_t input);
  void require_floats(std::size_t input) const;
  void require_rank(std::size_t input, std::size_t least, std::size_t most = kMaxRank) const;
  void require_shape(std::size_t input, const Dims& expected) const;

  // The elements of an input, which has to be known when planning.
  View known(std::size_t input);
  Dims integers(std::size_t input);
  std::vector<double> numbers(std::size_t input);
  int64_t integer(std::size_t input);

  // Attributes. Without a default, one that is missing is refused.
  [[nodiscard]] const Attribute* find(std::string_view name) const;
  [[nodiscard]] int64_t integer(std::string_view name, std::optional<int64_t> otherwise = {}) const;
  [[nodiscard]] float number(std::string_view name, float otherwise) const;
  [[nodiscard]] std::string_view text(std::string_view name, std::string_view otherwise) const;
  [[nodiscard]] Dims integers(std::string_view name, Dims otherwise = {}) const;
  [[nodiscard]] const Body& body(std::string_view name) const;

  // A list that was an attribute in older opsets, and is an input in newer ones.
  std::optional<Dims> list(std::string_view name, std::size_t input);

  [[nodiscard]] bool wants(std::size_t output) const;
  void give(Tensor tensor, std::size_t output = 0);
  void give(Tensor tensor, std::size_t output, Sources sources);  // if they are fewer than its own
  void give(Type type, const View& view, std::size_t output = 0);
  void give(const View& view);  // in the type of the first input
  void give(ValueRef value, std::size_t output = 0);
  void require_all_given() const;

  // The graph's precision, with this node's biases.
  [[nodiscard]] Narrowing narrowing() const;

  // The union of its inputs' and captures'.
  [[nodiscard]] Sources sources() const { return sources_; }

  View map(Map function, std::initializer_list<Argument> arguments) {
    return graph::map(builder, function, arguments);
  }

  // What make() builds from those inputs, and from nothing else but the settings. That happens once
  // for the graph if they are constant, and the node may then use only their shapes and types.
  template <class Make>
  auto packed(const std::vector<std::size_t>& inputs, Dims settings, const Make& make) {
    using Packed = const decltype(make());
    std::shared_ptr<const void> own = node.packed;
    auto& kept = packings_ != nullptr ? packing_for(inputs, std::move(settings)) : own;
    if (kept == nullptr) {
      const auto made = std::make_shared<Packed>(make());
      kept = made;
      if (packings_ != nullptr) {
        packings_->bytes += made->bytes();
      }
    }
    packed_weights = kept;
    return std::static_pointer_cast<Packed>(kept);
  }

  Planner& planner;
  Builder& builder;
  const Node& node;

  std::shared_ptr<const void> packed_weights;
  std::vector<std::size_t> packed_inputs;

 private:
  std::shared_ptr<const void>& packing_for(const std::vector<std::size_t>& inputs, Dims settings);

  std::vector<ValueRef> inputs_;
  Sources sources_ = 0;
  std::size_t given_ = 0;
  Packings* packings_;
};

// From 0, for an axis that may count from the end.
std::size_t axis_in(int64_t axis, std::size_t rank);

// The same for a list, which may not name one twice.
Dims axes_in(const Dims& axes, std::size_t rank);

// By TensorProto's DataType.
Type type_numbered(int64_t data_type);

}  // namespace lanemath::graph
