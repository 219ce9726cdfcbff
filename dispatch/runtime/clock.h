#pragma once

#include <chrono>

namespace lanemath {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;

}  // namespace lanemath
