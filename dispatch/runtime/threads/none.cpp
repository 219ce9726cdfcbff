// For a platform without threads: every team is its caller alone. This file takes the place of
// team.cpp and the workers too, so such a platform needs nothing of os.h that deals with threads.
#include "dispatch/runtime/team.h"
#include "dispatch/runtime/threads.h"

namespace lanemath {

int threads::most() { return 1; }
int threads::processors() { return 1; }

Team::Team(double /*microseconds*/, std::size_t /*most_threads*/) {}
Team::~Team() = default;
void Team::run_together(std::size_t /*threads*/, Task task) { task.call(task.context, {}); }

void Member::offer_blocks(std::size_t /*blocks*/) const {}
std::size_t Member::claim_block(std::size_t /*owner*/) { return 0; }
void Member::wait_for_team() const {}
void Member::wait_or_disband() {}

}  // namespace lanemath
