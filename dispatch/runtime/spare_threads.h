#pragma once

#include <cstddef>

namespace lanemath {

// How many more threads, up to `wanted`, the process can start now. libgomp ends the process if
// it cannot start one, so we try first.
std::size_t spare_threads(std::size_t wanted) noexcept;

}  // namespace lanemath
