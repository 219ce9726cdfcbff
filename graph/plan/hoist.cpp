#include <algorithm>
#include <map>
#include <utility>

#include "graph/plan/passes.h"
#include "graph/plan/uses.h"

namespace lanemath::graph {
namespace {

bool is_small_part_for_output(const Step& step) {
  constexpr int64_t kSmallShare = 4;  // of a larger part, moving the copy would save little
  return step.kind == Step::Kind::copy && step.operands[0].memory->home == Memory::Home::output &&
         !step.operands[0].memory->is_rewritten &&
         step.operands[1].memory->home == Memory::Home::workspace &&
         step.operands[1].count() * kSmallShare <= step.operands[1].memory->count;
}

}  // namespace

void hoist_outputs(Builder& builder) {
  std::vector<Step>& steps = builder.steps;
  std::vector<std::size_t> last_use(builder.memory_count());
  std::multimap<std::size_t, std::size_t> followers;  // the copies that go after a step
  std::size_t earliest = 0;  // a run that fails has written no output, and no jump may be passed
  for (std::size_t s = 0; s < steps.size(); ++s) {
    if (is_small_part_for_output(steps[s])) {
      followers.emplace(std::max(earliest, last_use[steps[s].operands[1].memory->id]), s);
      continue;
    }
    earliest = steps[s].is_control() || steps[s].routine.can_fail ? s : earliest;
    for (const View& view : steps[s].operands) {
      if (!view.is_constant()) {
        last_use[view.memory->id] = s;
      }
    }
  }
  if (followers.empty()) {
    return;
  }
  std::vector<Step> ordered;
  ordered.reserve(steps.size());
  for (std::size_t s = 0; s < steps.size(); ++s) {
    if (!steps[s].is_control() && steps[s].operands.empty()) {
      continue;  // it has gone ahead
    }
    ordered.push_back(std::exchange(steps[s], {}));
    for (auto [copy, end] = followers.equal_range(s); copy != end; ++copy) {
      ordered.push_back(std::exchange(steps[copy->second], {}));
    }
  }
  steps = std::move(ordered);
}

}  // namespace lanemath::graph
