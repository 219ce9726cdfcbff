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
#include "dispatch/runtime/team.h"
#include "dispatch/runtime/thread_count.h"

namespace lanemath {
namespace {

// One of the two numbers is 1.
struct Split {
  size_t crews;
  size_t members;

  [[nodiscard]] size_t threads() const { return crews * members; }
};

// Where a split's memory lies in a workspace: each crew's, then each thread's own.
class Layout {
 public:
  Layout(const RecurrentModel& model, size_t steps, size_t batch, Split split)
      : extent_(extent_of(model.shape(), steps, divide_up(batch, split.crews))), split_(split) {
    Scratch measured;
    take_pass_memory(model.shape(), extent_, measured);
    model.reserve(extent_, measured);
    crew_bytes_ = measured.shared.size();
    own_bytes_ = measured.own.size();
  }

  [[nodiscard]] const PassExtent& extent() const { return extent_; }
  [[nodiscard]] Split split() const { return split_; }
  [[nodiscard]] size_t bytes() const { return own_offset(split_.threads()); }

  [[nodiscard]] Scratch scratch(std::byte* workspace, size_t crew, size_t thread) const {
    return {Arena(workspace + crew * crew_bytes_), Arena(workspace + own_offset(thread))};
  }

 private:
  [[nodiscard]] size_t own_offset(size_t thread) const {
    return split_.crews * crew_bytes_ + thread * own_bytes_;
  }

  PassExtent extent_;
  Split split_;
  size_t crew_bytes_;
  size_t own_bytes_;
};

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
Split best_split(const RecurrentModel& model, const RecurrentCall& call, size_t threads) {
  if (threads == 1) {
    return {1, 1};
  }
  Split best = by_sequence(call.batch, threads);
  double least = model.cost(call.steps, divide_up(call.batch, best.crews)).microseconds;

  // With less than this to do between two waits, one more member is not worth its core.
  constexpr double kLeastMicrosecondsEach = 1;
  const Cost cost = model.cost(call.steps, call.batch);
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

void run_split(const RecurrentModel& model, const RecurrentCall& call, const Layout& layout,
               Team& team, std::byte* workspace) {
  const PassPlan plan{model, call, layout.extent(), next_sweep_is_reversed(&model)};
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

}  // namespace

size_t workspace_bytes(const RecurrentModel& model, size_t steps, size_t batch) {
  const auto threads = static_cast<size_t>(thread_limit());
  return std::max(Layout(model, steps, batch, by_sequence(batch, threads)).bytes(),
                  Layout(model, steps, batch, by_unit(model.shape(), threads)).bytes());
}

void run_model(const RecurrentModel& model, const RecurrentCall& call,
               std::span<std::byte> workspace) {
  if (call.batch == 0) {
    return;
  }
  const auto layout_for = [&](size_t threads) {
    return Layout(model, call.steps, call.batch, best_split(model, call, threads));
  };
  Team team(call.realtime ? 0 : model.cost(call.steps, call.batch).microseconds);
  Layout layout = layout_for(team.size());

  if (workspace.data() == nullptr) {
    const CallBuffer<std::byte> memory(layout.bytes());
    run_split(model, call, layout, team, memory.data());
    return;
  }
  while (layout.bytes() > workspace.size()) {
    if (layout.split().threads() == 1) {
      fail(Failure::invalid_argument, "workspace_bytes is ", workspace.size(), "; expected ",
           workspace_bytes(model, call.steps, call.batch), " for ", call.steps,
           " steps of a batch of ", call.batch);
    }
    layout = layout_for(layout.split().threads() - 1);
  }
  run_split(model, call, layout, team, workspace.data());
}

}  // namespace lanemath
