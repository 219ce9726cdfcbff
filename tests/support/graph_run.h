// Loads, plans and runs graphs through the C interface. These throw if the library refuses.
#pragma once

#include <lanemath/graph.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/guarded_array.h"
#include "tests/support/net.h"

namespace lanemath::test {

using Graph = std::shared_ptr<lanemath_graph>;
using Plan = std::shared_ptr<lanemath_plan>;

Graph load_graph(const std::string& model, lanemath_graph_options options = {});
Plan make_plan(const Graph& graph, const std::vector<Array>& inputs);
lanemath_plan_info info_of(const Plan& plan);

// A run's arrays and workspace, each between guard pages. All but the inputs start as NaN.
class GraphCall {
 public:
  GraphCall(const Plan& plan, const std::vector<Array>& arrays, Placement placement = kAtEnd);

  [[nodiscard]] std::vector<Array> results() const;
  [[nodiscard]] bool is_untouched() const;

  std::vector<const void*> inputs;
  std::vector<void*> outputs;
  lanemath_graph_io io{};

 private:
  Plan plan_;
  std::deque<GuardedBytes> memory_;
  std::vector<void*> output_arrays_;
};

std::vector<Array> run_plan(const Plan& plan, const std::vector<Array>& inputs,
                            Placement placement = kAtEnd);

// One value of a net, computed from the net's own inputs.
Array compute(const Net& net, const std::string& value, Placement placement = kAtEnd);

// The shapes must match, and NaN and infinities too.
void require_near(const Array& got, const Array& want, double tolerance = 0);

}  // namespace lanemath::test
