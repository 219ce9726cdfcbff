#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "graph/plan/passes.h"
#include "graph/plan/workspace.h"

namespace lanemath::graph {
namespace {

// A kernel that reads past the end of a row gets a copy of an input that might end there.
void shield_inputs(Builder& builder) {
  for (Step& step : std::exchange(builder.steps, {})) {
    for (std::size_t i = 0; i < step.operands.size(); ++i) {
      View& view = step.operands[i];
      if (view.memory->home == Memory::Home::input && step.overreads(i, view)) {
        const View span{view.memory, view.lowest(), {view.highest() - view.lowest() + 1}, {1}};
        builder.node = step.nodes.empty() ? nullptr : step.nodes.front();
        view.memory = builder.copied(span, view.type(), {0}).memory;
        view.offset -= span.offset;
      }
    }
    builder.steps.push_back(std::move(step));
  }
}

class Assembler {
 public:
  Assembler(Builder& builder, bool joins_steps, std::size_t threads) : steps_(builder.steps) {
    loops_.reserve(steps_.size());
    for (const Step& step : steps_) {
      loops_.push_back(step.is_strided() ? Loops(step) : Loops());
      builder.spend(static_cast<int64_t>(loops_.back().table_bytes()));
    }
    groups_ = group_steps(steps_, loops_, joins_steps);
    workspace_ = lay_out_workspace(builder, loops_, groups_, threads);
    program_.workspace_bytes = workspace_.bytes;
    program_.threads = threads;
  }

  Program finish() {
    std::map<std::size_t, std::size_t> labels;
    program_.instructions.reserve(groups_.size());
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      const Step& step = steps_[groups_[g].steps.begin];
      if (step.kind == Step::Kind::label) {
        labels[step.label] = program_.instructions.size();
        continue;
      }
      program_.instructions.push_back(instruction_for(g));
      report(groups_[g].steps);
    }
    for (Instruction& instruction : program_.instructions) {
      if (instruction.kind == Instruction::Kind::jump) {
        instruction.extra->target = labels.at(instruction.extra->target);
      }
    }
    program_.constants.assign(constants_.begin(), constants_.end());
    return std::move(program_);
  }

 private:
  Address address_of(const View& view) {
    const Memory& memory = *view.memory;
    const auto offset = static_cast<std::uintptr_t>(view.offset) * size_of(memory.type);
    if (view.is_constant()) {
      constants_.insert(view.memory);
      return {Address::absolute, reinterpret_cast<std::uintptr_t>(memory.constant.data()) + offset};
    }
    return memory.home == Memory::Home::workspace
               ? Address{Address::workspace, workspace_.places[memory.id].offset + offset}
               : Address{Address::first_port + memory.port, offset};
  }

  Stage stage_for(std::size_t s, std::size_t slices) {
    Stage stage;
    for (std::size_t i = 0; i < kBlockOperands; ++i) {
      const View& view = steps_[s].operands[i < steps_[s].operands.size() ? i : 1];
      stage.operands[i] = address_of(view);
      if (view.memory->home == Memory::Home::workspace &&
          workspace_.places[view.memory->id].is_local) {
        stage.local_slice[i] = static_cast<std::size_t>(loops_[s].stride(i, slices).value());
      }
    }
    stage.turns = loops_[s].slices() / slices;
    stage.loops = std::move(loops_[s]);
    return stage;
  }

  Instruction instruction_for(std::size_t index) {
    const Group& group = groups_[index];
    const Step& step = steps_[group.steps.begin];
    Instruction instruction;
    if (step.is_strided() && group.slices == 0) {
      Stage stage = stage_for(group.steps.begin, 1);
      instruction.operands = stage.operands;
      instruction.loops = std::move(stage.loops);
      return instruction;
    }
    instruction.extra = std::make_unique<Instruction::Extra>();
    Instruction::Extra& extra = *instruction.extra;
    if (step.is_strided()) {
      instruction.kind = Instruction::Kind::pass;
      extra.pass = {{}, group.slices, group.band, workspace_.rooms[index]};
      for (std::size_t s = group.steps.begin; s < group.steps.end; ++s) {
        extra.pass.stages.push_back(stage_for(s, group.slices));
        extra.microseconds += steps_[s].microseconds();
      }
    } else if (step.kind == Step::Kind::routine) {
      instruction.kind = Instruction::Kind::routine;
      extra.routine = step.routine;
      extra.microseconds = step.microseconds();
      for (const View& view : step.operands) {
        extra.operands.push_back(address_of(view));
      }
    } else {
      instruction.kind = Instruction::Kind::jump;
      instruction.operands[0] = address_of(step.operands[0]);
      extra.target = step.label;
    }
    return instruction;
  }

  void report(Range range) {
    StepReport& entry = program_.reports.emplace_back(StepReport{steps_[range.begin].name(), {}});
    for (const Step& step : steps_.subspan(range.begin, range.size())) {
      for (const std::string* node : step.nodes) {
        if (std::ranges::count(entry.nodes, node) == 0) {
          entry.nodes.push_back(node);
        }
      }
      program_.multiply_adds += step.multiply_adds() * step.trips;
      program_.weight_bytes += step.routine.weight_bytes;
      for (std::size_t i = 1; step.is_reduction() && step.reduce == Reduce::dot && i < 3; ++i) {
        if (step.operands[i].is_constant()) {
          program_.weight_bytes += step.operands[i].compact().count() * int64_t{sizeof(float)};
        }
      }
    }
  }

  std::span<const Step> steps_;
  std::vector<Loops> loops_;
  std::vector<Group> groups_;
  Workspace workspace_;
  std::set<std::shared_ptr<Memory>> constants_;
  Program program_;
};

}  // namespace

Program assemble(Builder& builder, bool joins_steps, std::size_t threads) {
  shield_inputs(builder);
  return Assembler(builder, joins_steps, threads).finish();
}

}  // namespace lanemath::graph
