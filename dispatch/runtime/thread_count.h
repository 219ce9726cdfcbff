// How many threads a call may use.
#pragma once

#include <cstddef>

namespace lanemath {

inline constexpr int kMaxThreads = 1024;

// 0 restores the default.
void set_thread_limit(int count);
int thread_limit();

// As many threads as work of about this length on one thread can keep usefully busy.
std::size_t threads_worth(double microseconds);

}  // namespace lanemath
