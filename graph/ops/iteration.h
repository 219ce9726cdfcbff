// Plans a body that runs many times. A short loop is unrolled, so that its moves cost nothing. A
// longer one is planned once, unless its shapes change from trip to trip.
#pragma once

#include <functional>
#include <optional>
#include <set>

#include "graph/ops/call.h"

namespace lanemath::graph {

using Values = std::vector<ValueRef>;

const Tensor& tensor_of(const ValueRef& value);

// A single truth, as a float.
View truth_of(Builder& builder, const ValueRef& value);

// Steps in a body may not run, or may be taken back, so what it shares with the outside has to be
// in its place before.
void settle_captures(Call& call);

// Gives what work() does. If that is nothing, or it fails, its steps are taken back. Small inputs
// that it asks for are asked for from the whole plan.
std::optional<Values> attempt(Call& call, const std::function<std::optional<Values>()>& work);

struct Iteration {
  Call& call;
  const Body& body;
  int64_t trips;
  Values initial;
  bool has_condition;  // as a Loop has: the first carried value, which follows the counter
  std::function<Values(const ValueRef& counter, const Values& carried)> inputs_for;

  // Gives the last carried values, and then the others of each trip, stacked.
  [[nodiscard]] Values plan() const;

  // The same if the number of trips is data.
  [[nodiscard]] Values plan_for_count(const View& count) const;

 private:
  void prepare() const;
  [[nodiscard]] ValueRef counter_at(int64_t trip) const;
  [[nodiscard]] std::optional<Values> unrolled(std::size_t most_nodes) const;
  [[nodiscard]] Values rolled(int64_t count, bool stops_on_data,
                              const std::optional<View>& asked = std::nullopt) const;
  [[nodiscard]] std::vector<const Node*> nodes_of_condition(std::set<ValueId>& needed) const;
  [[nodiscard]] std::optional<int64_t> counted_trips() const;
};

}  // namespace lanemath::graph
