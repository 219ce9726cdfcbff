// How many threads a call may use.
#pragma once

#include <cstddef>

namespace lanemath {

inline constexpr int kMaxThreads = 1024;

// In microseconds. Handing work to a waiting thread and collecting it costs one or two.
inline constexpr double kLeastShare = 8;

// 0 restores the default.
void set_thread_limit(int count);
int thread_limit() noexcept;

// Whether LANEMATH_THREAD_POLICY has switched the policy off, so that every call gets as many
// threads as it is worth. It is read at load, and whenever the limit is set.
bool teams_are_fixed();

// As many threads as work of about this length on one thread can keep usefully busy, up to
// the limit. A Team decides how many the call gets.
std::size_t threads_worth(double microseconds);

// A rough time for one thread to multiply `rows` rows of floats by a matrix that it has to fetch.
double product_microseconds(std::size_t rows, std::size_t inputs, std::size_t outputs);

}  // namespace lanemath
