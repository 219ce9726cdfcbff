// Memory for the length of one call.
//
// A heap gives a large block's pages back to the system when it is freed, and faulting them in
// again can take as long as the call itself. So such blocks are kept for the next calls.
#pragma once

#include <cstddef>
#include <memory>

namespace lanemath {

struct ReturnMemory {
  void operator()(std::byte* block) const noexcept;
};
using BorrowedMemory = std::unique_ptr<std::byte[], ReturnMemory>;

// Throws std::bad_alloc.
BorrowedMemory borrow_memory(std::size_t bytes);

// Frees the blocks that no call is using.
void free_spare_memory() noexcept;

}  // namespace lanemath
