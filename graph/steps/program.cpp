#include "graph/steps/program.h"

#include <chrono>
#include <utility>

#include "dispatch/runtime/clock.h"
#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/team.h"

namespace lanemath::graph {
namespace {

void* pointer_to(Address address, const std::uintptr_t* bases, std::uintptr_t shift = 0) {
  return reinterpret_cast<void*>(bases[address.base] + address.offset + shift);  // NOLINT(*-to-ptr)
}

// Calls work(member) on each thread that so many slices get.
template <class Work>
void with_team(std::size_t slices, double microseconds, std::size_t threads, const Work& work) {
  if (threads == 1 || slices == 1) {
    work(Member{});
    return;
  }
  Team team(microseconds, threads);
  team.run(slices, work);
}

void run_band(const Pass& pass, Range band, std::size_t thread, const std::uintptr_t* bases) {
  for (const Stage& stage : pass.stages) {
    Pointers operands;
    for (std::size_t i = 0; i < kBlockOperands; ++i) {
      const std::size_t slice = stage.local_slice[i];
      operands[i] = pointer_to(stage.operands[i], bases,
                               slice == 0 ? 0 : thread * pass.room - band.begin * slice);
    }
    stage.loops.run(operands, {band.begin * stage.turns, band.end * stage.turns});
  }
}

void run_pass(const Instruction::Extra& extra, const std::uintptr_t* bases, std::size_t threads) {
  const Pass& pass = extra.pass;
  // With many bands, shares of whole ones are nearly equal, and keep vectors and tiles whole.
  constexpr std::size_t kManyBandsEach = 8;
  const std::size_t grain = pass.slices >= kManyBandsEach * threads * pass.band ? pass.band : 1;
  with_team(pass.slices, extra.microseconds, threads, [&](Member member) {
    member.share_blocks(pass.slices, grain, pass.band, false,
                        [&](Range band) { run_band(pass, band, member.index, bases); });
  });
}

void run_routine(const Instruction::Extra& extra, const std::uintptr_t* bases,
                 std::size_t threads) {
  std::array<void*, kMostOperands> operands{};
  for (std::size_t i = 0; i < extra.operands.size(); ++i) {
    operands[i] = pointer_to(extra.operands[i], bases);
  }
  const Routine& routine = extra.routine;
  with_team(routine.slices, extra.microseconds, threads, [&](Member member) {
    if (const Range slices = member.share_of(routine.slices); slices.size() > 0) {
      routine.run(operands.data(), slices, routine.slices == 1 ? threads : 1);
    }
  });
}

// Gives the index of the next one.
[[gnu::always_inline]] inline std::size_t execute(const Instruction& instruction, std::size_t index,
                                                  const std::uintptr_t* bases,
                                                  std::size_t threads) {
  const auto operand = [&](std::size_t i) { return pointer_to(instruction.operands[i], bases); };
  if (instruction.kind == Instruction::Kind::loops) [[likely]] {
    instruction.loops.run({operand(0), operand(1), operand(2), operand(3)});
  } else if (instruction.kind == Instruction::Kind::routine) {
    run_routine(*instruction.extra, bases, threads);
  } else if (instruction.kind == Instruction::Kind::pass) {
    run_pass(*instruction.extra, bases, threads);
  } else if (*static_cast<const float*>(operand(0)) == 0) {
    return instruction.extra->target;
  }
  return index + 1;
}

}  // namespace

void Program::run(const std::uintptr_t* bases, std::size_t most_threads, double* seconds) const {
  const FlushDenormals flushing;
  const std::span list = instructions;
  most_threads = std::min(most_threads, threads);
  if (seconds == nullptr) {
    for (std::size_t i = 0; i < list.size();) {
      i = execute(list[i], i, bases, most_threads);
    }
    return;
  }
  Clock::time_point before = Clock::now();
  for (std::size_t i = 0; i < list.size();) {
    double& time = seconds[i];
    i = execute(list[i], i, bases, most_threads);
    const Clock::time_point after = Clock::now();
    time += std::chrono::duration<double>(after - std::exchange(before, after)).count();
  }
}

void run_on_constants(const Step& step) {
  const FlushDenormals flushing;
  std::array<void*, kMostOperands> operands{};
  for (std::size_t i = 0; i < step.operands.size(); ++i) {
    const View& view = step.operands[i];
    operands[i] =
        view.memory->constant.data() + view.offset * static_cast<int64_t>(size_of(view.type()));
  }
  if (step.kind == Step::Kind::routine) {
    step.routine.run(operands.data(), {0, step.routine.slices}, 1);
    return;
  }
  const auto operand = [&](std::size_t i) { return operands[i < step.operands.size() ? i : 1]; };
  Loops(step).run({operand(0), operand(1), operand(2), operand(3)});
}

}  // namespace lanemath::graph
