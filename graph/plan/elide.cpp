#include <algorithm>

#include "graph/plan/passes.h"
#include "graph/plan/uses.h"
#include "graph/values/coordinates.h"

namespace lanemath::graph {
namespace {

class Elision {
 public:
  explicit Elision(Builder& builder)
      : steps_(builder.steps), uses_(builder), attempts_(builder.memory_count()) {
    for (std::size_t s = 0; s < steps_.size(); ++s) {
      first_sure_ = steps_[s].routine.can_fail ? s + 1 : first_sure_;
    }
  }

  void try_copy(std::size_t index) {
    const View to = steps_[index].operands[0];
    const View from = steps_[index].operands[1];
    // Each attempt walks all the array's uses, and one that has failed this often will fail again.
    constexpr int kMostAttempts = 8;
    if (from.is_constant() || !from.has_each_element_once() ||
        ++attempts_[from.memory->id] > kMostAttempts || !may_move(from, to, index)) {
      return;
    }
    std::vector<std::pair<Use, View>> changes;
    for (const auto* list : {&uses_.writes, &uses_.reads}) {
      for (const Use use : (*list)[from.memory->id]) {
        const Step& step = steps_[use.step];
        if (use.step == index || step.operands.empty()) {
          continue;
        }
        const auto view = translate(step.operands[use.operand], from, to);
        if (!view || !step.accepts(use.operand, *view) ||
            (to.memory->home == Memory::Home::output && step.overreads(use.operand, *view))) {
          return;
        }
        changes.emplace_back(use, *view);
      }
    }
    for (auto& [use, view] : changes) {
      steps_[use.step].operands[use.operand] = std::move(view);
      auto& list = use.operand < steps_[use.step].results ? uses_.writes : uses_.reads;
      list[to.memory->id].push_back(use);
    }
    to.memory->is_rewritten = from.memory->is_rewritten;
    steps_[index].operands.clear();
  }

 private:
  [[nodiscard]] bool may_move(const View& from, const View& to, std::size_t copy) const {
    if (from.memory->home != Memory::Home::workspace || from.memory == to.memory ||
        from.type() != to.type() || to.memory->is_rewritten) {
      return false;
    }
    // Rows that are whole now have to stay so, or each step that touches them would be slower.
    const auto inner = static_cast<std::size_t>(from.order().back());
    if (from.shape[inner] > 1 && to.strides[inner] != 1) {
      return false;
    }
    // A run that fails has written no output.
    const std::size_t earliest = to.memory->home == Memory::Home::output ? first_sure_ : 0;
    return std::ranges::all_of(uses_.writes[from.memory->id], [&](Use write) {
      return uses_.stretch[write.step] == uses_.stretch[copy] && write.step >= earliest;
    });
  }

  std::vector<Step>& steps_;
  Uses uses_;
  std::vector<int> attempts_;   // by the memory's id
  std::size_t first_sure_ = 0;  // no step can fail from this one on
};

}  // namespace

// From the last, so that in a chain of copies each array moves once, to where the chain ends.
void elide_copies(Builder& builder) {
  Elision elision(builder);
  for (std::size_t s = builder.steps.size(); s-- > 0;) {
    if (builder.steps[s].kind == Step::Kind::copy) {
      elision.try_copy(s);
    }
  }
  erase_gone(builder);
}

}  // namespace lanemath::graph
