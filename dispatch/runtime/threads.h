// Where the workers' threads come from. A build takes one file of threads/, by LANEMATH_THREADS.
#pragma once

#include <cstddef>

namespace lanemath::threads {

// The most that this build can have in a team, the caller included.
int most();

// The processors that the process may use, at least 1.
int processors();

// Whether this thread is in one of the host's own teams, which has then taken the cores.
bool is_in_hosts_team();

// How many more threads, up to `wanted`, run_together() can safely be asked for now.
std::size_t spare(std::size_t wanted);

// Calls serve(0), serve(1) and so on, each on a thread of its own, and lead() on this one. There
// may be fewer than `size` in all, and lead() is told how many. Returns when all have returned.
void run_together(std::size_t size, void (*lead)(std::size_t size, void* context), void* context,
                  void (*serve)(std::size_t index));

}  // namespace lanemath::threads
