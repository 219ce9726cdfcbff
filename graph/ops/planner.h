// Takes nodes to their operators, and keeps the values that they give.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "dispatch/layers/packed_matrix.h"
#include "graph/ops/node.h"
#include "graph/plan/builder.h"

namespace lanemath::graph {

// In one plan, with each trip of an unrolled loop counted.
inline constexpr std::size_t kMaxPlannedNodes = 2'000'000;
inline constexpr std::size_t kMaxSteps = 300'000;

// An operator needs the elements of a value that is not constant. If they come from small inputs
// alone, planning starts again with those as constants.
class NotKnown : public Error {
 public:
  NotKnown(Sources from, const std::string& message)
      : Error(Failure::unsupported, message), sources(from) {}

  Sources sources;
};

// What operators have packed while a graph is loaded, so that nodes with the same weights share it.
struct Packings {
  std::map<Dims, std::shared_ptr<const void>> by_key;
  int64_t bytes = 0;
};

class Planner {
 public:
  Planner(Builder& steps, std::vector<ValueRef> known, Precision narrowing,
          std::size_t most_threads)
      : builder(steps), values(std::move(known)), precision(narrowing), threads(most_threads) {}

  // An error names the node.
  void plan(const Node& node);
  std::vector<ValueRef> plan(const Body& body, std::span<const ValueRef> inputs);

  // Has the node keep its packed weights. Gives the inputs whose elements it no longer needs.
  std::vector<std::size_t> prepare(Node& node, Packings& packings);

  // Brings a tensor into one place, where later nodes find it too.
  View settle(ValueId id);

  // Refuses the one that passes the limits.
  void count_node();
  [[nodiscard]] std::size_t planned_nodes() const { return planned_nodes_; }

  Builder& builder;
  std::vector<ValueRef> values;  // by id
  Precision precision;
  std::size_t threads;

 private:
  std::size_t planned_nodes_ = 0;
};

ValueRef make_value(Tensor tensor, Sources sources);

}  // namespace lanemath::graph
