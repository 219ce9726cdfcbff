// Shares a call among threads, and finds them their memory.
//
// Threads take different sequences if there are enough to go round, and then never wait for each
// other. Otherwise they form one crew, whose members take different units of every layer.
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
  Layout(const SruModel& model, size_t steps, size_t batch, Split split)
      : model_(model),
        steps_(steps),
        crew_batch_(divide_up(batch, split.crews)),
        crew_bytes_(Arena::measure([&](Arena& arena) { crew_memory_in(arena); })),
        own_bytes_(Arena::measure([&](Arena& arena) { own_memory_in(arena); })),
        split_(split) {}

  [[nodiscard]] size_t bytes() const { return own_offset(split_.threads()); }

  [[nodiscard]] CrewMemory crew_memory(std::byte* workspace, size_t crew) const {
    Arena arena(workspace + crew * crew_bytes_);
    return crew_memory_in(arena);
  }

  [[nodiscard]] OwnMemory own_memory(std::byte* workspace, size_t thread) const {
    Arena arena(workspace + own_offset(thread));
    return own_memory_in(arena);
  }

 private:
  CrewMemory crew_memory_in(Arena& arena) const {
    return take_crew_memory(model_, steps_, crew_batch_, arena);
  }
  OwnMemory own_memory_in(Arena& arena) const {
    return take_own_memory(model_, steps_, crew_batch_, arena);
  }
  [[nodiscard]] size_t own_offset(size_t thread) const {
    return split_.crews * crew_bytes_ + thread * own_bytes_;
  }

  const SruModel& model_;
  size_t steps_;
  size_t crew_batch_;
  size_t crew_bytes_;
  size_t own_bytes_;
  Split split_;
};

Split by_sequence(size_t batch, size_t threads) {
  return {std::clamp<size_t>(batch, 1, threads), 1};
}

Split by_unit(const SruModel& model, size_t threads) {
  return {1, std::min(threads, divide_up(model.config.hidden_size, kLineFloats))};
}

double microseconds(const SruModel& model, size_t rows) {
  double total = 0;
  model.for_each_matrix([&](const PackedMatrix& matrix) { total += matrix.microseconds(rows); });
  return total;
}

// Takes the split whose slowest thread should finish first.
Split best_split(const SruModel& model, size_t steps, size_t batch, size_t threads) {
  if (threads == 1) {
    return {1, 1};
  }
  const Split sequences = by_sequence(batch, threads);
  const double apart = microseconds(model, steps * divide_up(batch, sequences.crews));

  // A crew's members each convert all the inputs, and wait for each other after every stage.
  constexpr double kCrewOverhead = 1.04;
  const size_t stage_threads =
      threads_worth(microseconds(model, std::min(steps * batch, model.chunk_rows)) /
                    static_cast<double>(model.layers.size()));
  const Split units = by_unit(model, std::min(threads, stage_threads));
  const size_t width = model.config.hidden_size;
  const size_t largest_share = part_of(width, 0, units.members, kLineFloats).size();
  const double together = microseconds(model, steps * batch) * kCrewOverhead *
                          static_cast<double>(largest_share) / static_cast<double>(width);
  return apart <= together ? sequences : units;
}

void run_split(const SruModel& model, SruCall call, Split split, Team& team, std::byte* workspace) {
  call.reverse_sweep = next_sweep_is_reversed(&model);
  const Layout layout(model, call.steps, call.batch, split);

  team.run(split.threads(), [&](Member member) {
    const FlushDenormals flushing;
    const OwnMemory own = layout.own_memory(workspace, member.index);
    if (split.crews == 1) {
      run_pass(model, call, {0, call.batch}, member, layout.crew_memory(workspace, 0), own);
      return;
    }
    const Range crews = member.share_of(split.crews);
    for (size_t crew = crews.begin; crew < crews.end; ++crew) {
      run_pass(model, call, part_of(call.batch, crew, split.crews), Member{},
               layout.crew_memory(workspace, crew), own);
    }
  });
}

}  // namespace

size_t sru_workspace_bytes(const SruModel& model, size_t steps, size_t batch) {
  const auto threads = static_cast<size_t>(thread_limit());
  return std::max(Layout(model, steps, batch, by_sequence(batch, threads)).bytes(),
                  Layout(model, steps, batch, by_unit(model, threads)).bytes());
}

void run_sru(const SruModel& model, const SruCall& call, std::span<std::byte> workspace) {
  if (call.batch == 0) {
    return;
  }
  const auto bytes_for = [&](Split split) {
    return Layout(model, call.steps, call.batch, split).bytes();
  };
  Team team(microseconds(model, call.steps * call.batch));
  Split split = best_split(model, call.steps, call.batch, team.size());

  if (workspace.data() == nullptr) {
    const Buffer<std::byte> memory(bytes_for(split));
    run_split(model, call, split, team, memory.data());
    return;
  }
  while (bytes_for(split) > workspace.size()) {
    if (split.threads() == 1) {
      fail(Failure::invalid_argument, "workspace_bytes is ", workspace.size(), "; expected ",
           sru_workspace_bytes(model, call.steps, call.batch), " for ", call.steps,
           " steps of a batch of ", call.batch);
    }
    split = best_split(model, call.steps, call.batch, split.threads() - 1);
  }
  run_split(model, call, split, team, workspace.data());
}

}  // namespace lanemath
