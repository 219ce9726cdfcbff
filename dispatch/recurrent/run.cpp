// Shares a call among threads, and finds them their memory.
//
// Threads that take different sequences never wait for each other, but each reads all the weights.
// Otherwise they form one crew, whose members take different units of every layer, so that each
// keeps its share of the weights in its own cache, or take a direction each.
#include "dispatch/recurrent/run.h"

#include <algorithm>

#include "dispatch/recurrent/pass.h"
#include "dispatch/runtime/error.h"
#include "dispatch/runtime/float_mode.h"
#include "dispatch/runtime/sweep.h"
#include "dispatch/runtime/thread_count.h"

namespace lanemath {
namespace {

Split by_sequence(size_t batch, size_t threads) {
  return {std::clamp<size_t>(batch, 1, threads), 1};
}

Split by_unit(const StackShape& shape, size_t threads) {
  const size_t parts = std::max(divide_up(shape.units, kLineFloats), shape.directions);
  return {1, std::min(threads, parts)};
}

// How long a crew takes over a call.
double crew_microseconds(const StackShape& shape, Cost cost, size_t members) {
  if (members == 1) {
    return cost.microseconds;
  }
  if (takes_a_direction_each(shape, members)) {
    return cost.microseconds / 2;
  }
  // The members each convert all the inputs, and what they wait for comes from another core.
  constexpr double kOverhead = 1.04;
  constexpr double kMicrosecondsPerWait = 0.5;
  const size_t largest_share = part_of(shape.units, 0, members, kLineFloats).size();
  const double share = static_cast<double>(largest_share) / static_cast<double>(shape.units);
  return cost.microseconds * share * kOverhead +
         static_cast<double>(cost.waits) * kMicrosecondsPerWait;
}

// Takes the split whose slowest thread should finish first.
Split best_split(const RecurrentModel& model, size_t steps, size_t batch, size_t threads) {
  if (threads == 1) {
    return {1, 1};
  }
  Split best = by_sequence(batch, threads);
  double least = model.cost(steps, divide_up(batch, best.crews)).microseconds;

  // With less than this to do between two waits, one more member is not worth its core.
  constexpr double kLeastMicrosecondsEach = 1;
  const Cost cost = model.cost(steps, batch);
  const double busy =
      cost.microseconds / static_cast<double>(cost.waits + 1) / kLeastMicrosecondsEach;
  for (const size_t wanted : {size_t{2}, std::clamp<size_t>(busy, 2, threads)}) {
    const Split crew = by_unit(model.shape(), wanted);
    const double time = crew_microseconds(model.shape(), cost, crew.members);
    if (time < least) {
      best = crew;
      least = time;
    }
  }
  return best;
}

bool runs_directly(const RecurrentModel& model, const RecurrentCall& call) {
  return model.shape().runs_directly && call.is_plain();
}

size_t bytes_for(const RecurrentModel& model, size_t steps, size_t batch, size_t threads) {
  return std::max({RecurrentLayout(model, steps, batch, {1, 1}).bytes(),
                   RecurrentLayout(model, steps, batch, by_sequence(batch, threads)).bytes(),
                   RecurrentLayout(model, steps, batch, by_unit(model.shape(), threads)).bytes()});
}

}  // namespace

RecurrentPlan::RecurrentPlan(const RecurrentModel& model, size_t steps, size_t batch)
    : model_(&model),
      steps_(steps),
      batch_(batch),
      microseconds_(model.cost(steps, batch).microseconds),
      alone_(model, steps, batch, {1, 1}) {}

size_t RecurrentPlan::workspace_bytes(size_t threads) const {
  return threads == 1 ? alone_.bytes() : bytes_for(*model_, steps_, batch_, threads);
}

void RecurrentPlan::run_alone(const RecurrentCall& call, std::byte* workspace) const {
  const FlushDenormals flushing;
  if (runs_directly(*model_, call)) {
    model_->run_directly(call, {0, batch_});
  } else if (batch_ != 0) {
    run_passes({*model_, call, alone_.extent(), next_sweep_is_reversed(model_)}, {0, batch_},
               Member{}, alone_.scratch(workspace, 0, 0));
  }
}

void RecurrentPlan::run(const RecurrentCall& call, Team& team,
                        std::span<std::byte> workspace) const {
  if (team.size() > 1 && runs_directly(*model_, call)) {
    team.run(batch_, [&](Member member) {
      const FlushDenormals flushing;
      model_->run_directly(call, member.share_of(batch_));
    });
    return;
  }
  for (size_t threads = batch_ == 0 ? 1 : team.size(); threads > 1;) {
    const RecurrentLayout layout(*model_, steps_, batch_,
                                 best_split(*model_, steps_, batch_, threads));
    if (layout.split().threads() > 1 && layout.bytes() <= workspace.size()) {
      run_split(call, layout, team, workspace.data());
      return;
    }
    threads = layout.split().threads() - 1;
  }
  run_alone(call, workspace.data());
}

void RecurrentPlan::run_split(const RecurrentCall& call, const RecurrentLayout& layout, Team& team,
                              std::byte* workspace) const {
  const PassPlan plan{*model_, call, layout.extent(), next_sweep_is_reversed(model_)};
  const Split split = layout.split();
  team.run(split.threads(), [&](Member member) {
    const FlushDenormals flushing;
    if (split.crews == 1) {
      run_passes(plan, {0, call.batch}, member, layout.scratch(workspace, 0, member.index));
      return;
    }
    const Range crews = member.share_of(split.crews);
    for (size_t crew = crews.begin; crew < crews.end; ++crew) {
      run_passes(plan, part_of(call.batch, crew, split.crews), Member{},
                 layout.scratch(workspace, crew, member.index));
    }
  });
}

size_t workspace_bytes(const RecurrentModel& model, size_t steps, size_t batch) {
  return RecurrentPlan(model, steps, batch).workspace_bytes(thread_limit());
}

void run_model(const RecurrentModel& model, const RecurrentCall& call,
               std::span<std::byte> workspace) {
  if (call.batch == 0) {
    return;
  }
  // An effect that is called for each sample would spend a fifth of its time on the plan.
  if (call.steps == 1 && call.batch == 1 && runs_directly(model, call) &&
      (workspace.data() == nullptr || workspace.size() >= model.shape().one_step_workspace)) {
    const FlushDenormals flushing;
    model.run_directly(call, {0, 1});
    return;
  }
  const RecurrentPlan plan(model, call.steps, call.batch);
  Team team(call.realtime ? 0 : plan.microseconds());
  if (workspace.data() == nullptr && !runs_directly(model, call)) {
    const size_t bytes = plan.workspace_bytes(team.size());
    const CallBuffer<std::byte> memory(bytes);
    plan.run(call, team, {memory.data(), bytes});
    return;
  }
  if (workspace.data() != nullptr && workspace.size() < plan.workspace_bytes(1)) {
    fail(Failure::invalid_argument, "workspace_bytes is ", workspace.size(), "; expected ",
         workspace_bytes(model, call.steps, call.batch), " for ", call.steps,
         " steps of a batch of ", call.batch);
  }
  plan.run(call, team, workspace);
}

}  // namespace lanemath
