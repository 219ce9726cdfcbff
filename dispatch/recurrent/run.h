// Runs a recurrent model.
#pragma once

#include <cstddef>
#include <span>

#include "dispatch/recurrent/call.h"
#include "dispatch/recurrent/layout.h"
#include "dispatch/recurrent/model.h"
#include "dispatch/runtime/team.h"

namespace lanemath {

// All that can be decided about a call from its sizes. It never changes, and the model outlives it.
// The calls that it runs have those sizes, and any arrays. A workspace may have any alignment.
class RecurrentPlan {
 public:
  RecurrentPlan(const RecurrentModel& model, size_t steps, size_t batch);

  // A rough time for one thread, to make a Team with.
  [[nodiscard]] double microseconds() const { return microseconds_; }

  // What a team of so many needs.
  [[nodiscard]] size_t workspace_bytes(size_t threads) const;

  // Neither allocates, locks nor enters the kernel. The workspace has workspace_bytes(1).
  void run_alone(const RecurrentCall& call, std::byte* workspace) const;

  // Uses as many of the team as pay and as the workspace has room for, which is at least one.
  void run(const RecurrentCall& call, Team& team, std::span<std::byte> workspace) const;

 private:
  void run_split(const RecurrentCall& call, const RecurrentLayout& layout, Team& team,
                 std::byte* workspace) const;

  const RecurrentModel* model_;
  size_t steps_;
  size_t batch_;
  double microseconds_;
  RecurrentLayout alone_;
};

// At the current thread limit.
size_t workspace_bytes(const RecurrentModel& model, size_t steps, size_t batch);

// Plans a call and runs it. Allocates its own workspace if the one given is null, and refuses one
// that is too small.
void run_model(const RecurrentModel& model, const RecurrentCall& call,
               std::span<std::byte> workspace);

}  // namespace lanemath
