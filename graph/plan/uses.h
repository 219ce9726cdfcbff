// Which steps touch each array.
#pragma once

#include <vector>

#include "graph/plan/builder.h"

namespace lanemath::graph {

struct Use {
  std::size_t step;
  std::size_t operand;
};

struct Uses {
  std::vector<std::vector<Use>> writes;  // by the memory's id
  std::vector<std::vector<Use>> reads;
  std::vector<std::size_t> stretch;  // by step: the same for steps with no jump or label between

  explicit Uses(const Builder& builder)
      : writes(builder.memory_count()), reads(builder.memory_count()) {
    std::size_t controls = 0;
    for (std::size_t s = 0; s < builder.steps.size(); ++s) {
      const Step& step = builder.steps[s];
      controls += step.is_control() ? 1 : 0;
      stretch.push_back(controls);
      for (std::size_t i = 0; i < step.operands.size(); ++i) {
        if (!step.operands[i].is_constant()) {
          (i < step.results ? writes : reads)[step.operands[i].memory->id].push_back({s, i});
        }
      }
    }
  }

  // Of floats that are computed once, so that the steps on its two sides could join.
  [[nodiscard]] bool has_one_reader(const Memory& memory) const {
    return memory.home == Memory::Home::workspace && memory.type == Type::float32 &&
           !memory.is_rewritten && reads[memory.id].size() == 1;
  }
};

// A pass marks a step as gone by taking its operands, and ends with this.
inline void erase_gone(Builder& builder) {
  std::erase_if(builder.steps,
                [](const Step& step) { return !step.is_control() && step.operands.empty(); });
}

}  // namespace lanemath::graph
