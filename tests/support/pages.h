// Memory straight from the operating system.
#pragma once

#include <cstddef>

namespace lanemath::test {

// Pages that fault when they are touched. Throws std::bad_alloc.
std::byte* reserve_pages(std::size_t bytes);

// Turns reserved pages into zeros, of which only those that are written take memory.
void open_pages(std::byte* pages, std::size_t bytes);

void release_pages(std::byte* pages, std::size_t bytes);

}  // namespace lanemath::test
