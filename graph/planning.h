// A graph's plan for given inputs. It never changes, so threads may share it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "graph/steps/program.h"

namespace lanemath::graph {

inline constexpr int64_t kMaxSteeringElements = 16;

// An input or output of a plan.
struct Array {
  Type type;
  Dims shape;
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  const void* data = nullptr;         // of an input, while it is planned for; may be null
  std::vector<std::byte> steering{};  // the elements that the plan holds for, if it steers
};

class Plan {
 public:
  // Refuses inputs that the graph does not take.
  Plan(std::shared_ptr<const Graph> of, std::vector<Array> given);

  [[nodiscard]] std::size_t workspace_bytes() const;

  // The arrays have been checked, and the workspace has any alignment. Refuses other steering
  // values.
  void run(const void* const* input_data, void* const* output_data, void* workspace, bool realtime,
           double* step_seconds) const;

  // As lanemath_plan_describe gives it.
  [[nodiscard]] std::string describe() const;

  std::shared_ptr<const Graph> graph;
  std::vector<Array> inputs;
  std::vector<Array> outputs;
  Program program;

 private:
  void make(Sources steering);
  [[nodiscard]] std::size_t table_bytes() const;
};

}  // namespace lanemath::graph
