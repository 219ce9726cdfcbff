// The threads that join a caller in a team.
#pragma once

#include <cstddef>

#include "dispatch/runtime/clock.h"
#include "dispatch/runtime/member.h"

namespace lanemath::workers {

// Only the caller that has the turn may use the workers. Any other works alone, since the cores are
// taken.
bool take_turn();
void end_turn();

// Starts the threads for a team of `size`, if they have not been started. Returns the size that
// there are threads for, the caller included.
std::size_t hire(std::size_t size, Duration patience);

struct Waits {
  Duration patience;   // a worker that has not turned up by then is left out
  Duration spin;       // before the caller sleeps, when it has finished first
  Duration linger;     // before a worker sleeps, when it has finished
  Duration most_loss;  // past which the team disbands, where the task allows that
};

struct Outcome {
  std::size_t members;
  Duration saved;  // over working alone; negative if the team was slower
};

// Runs a task on this thread and up to size - 1 workers, in this thread's floating-point mode.
Outcome run(std::size_t size, Task task, Waits waits);

// Starts afresh, for the child of a fork, which has none of the threads.
void forget();

}  // namespace lanemath::workers
