#include <algorithm>

#include "graph/plan/passes.h"
#include "graph/plan/uses.h"
#include "graph/values/coordinates.h"

namespace lanemath::graph {
namespace {

// What is read of an array: nothing, all, or a box in its coordinates.
struct Need {
  bool any = false;
  bool all = false;
  Dims low;
  Dims high;

  void add(const View& view) {
    if (all || view.count() == 0) {
      return;
    }
    const bool is_whole = view.lowest() == 0 && view.highest() + 1 == view.memory->count;
    const auto place = is_whole ? std::nullopt : locate(view, view.memory->extents);
    all = !place;
    if (place && !any) {
      low = place->low;
      high = place->high;
    }
    for (std::size_t i = 0; place && i < low.size(); ++i) {
      low[i] = std::min(low[i], place->low[i]);
      high[i] = std::max(high[i], place->high[i]);
    }
    any = true;
  }
};

// Gives false if nothing is left of the step.
bool narrow(Step& step, const Need& need) {
  const auto place = locate(step.operands[0], step.operands[0].memory->extents);
  for (std::size_t i = 0; place && i < need.low.size(); ++i) {
    if (place->high[i] < need.low[i] || place->low[i] > need.high[i]) {
      return false;
    }
    for (std::size_t axis = 0; axis < place->steps.size(); ++axis) {
      const Dims& moves = place->steps[axis];
      const int64_t extent = step.operands[0].shape[axis];
      // This axis and this coordinate go together, and with nothing else.
      if (moves[i] != 1 || place->high[i] - place->low[i] != extent - 1 ||
          std::ranges::count(moves, 0) + 1 != std::ssize(moves)) {
        continue;
      }
      const int64_t first = std::max(need.low[i], place->low[i]);
      const int64_t last = std::min(need.high[i], place->high[i]);
      for (View& operand : step.operands) {
        operand = operand.sliced(axis, first - place->low[i], last - first + 1);
      }
      break;
    }
  }
  return true;
}

}  // namespace

void prune(Builder& builder, bool narrows) {
  std::vector<Need> needs(builder.memory_count());
  const auto is_always_needed = [](const View& view) {
    return view.memory->home == Memory::Home::output || view.memory->is_rewritten;
  };
  for (auto step = builder.steps.rbegin(); step != builder.steps.rend(); ++step) {
    const std::span results = std::span(step->operands).first(step->results);
    if (!results.empty() && std::ranges::none_of(results, is_always_needed)) {
      const auto is_read = [&](const View& view) { return needs[view.memory->id].any; };
      const Need& need = needs[results[0].memory->id];
      if (std::ranges::none_of(results, is_read) ||
          (narrows && step->is_strided() && !need.all && !narrow(*step, need))) {
        step->operands.clear();
        continue;
      }
    }
    for (const View& input : std::span(step->operands).subspan(step->results)) {
      if (input.memory->home == Memory::Home::workspace) {
        needs[input.memory->id].add(input);
      }
    }
  }
  erase_gone(builder);
}

}  // namespace lanemath::graph
