#include "dispatch/runtime/borrowed_memory.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <new>

namespace lanemath {
namespace {

constexpr std::size_t kLeastSpareBytes = 64 << 10;  // heaps keep smaller blocks themselves
constexpr std::size_t kMostSpareBytes = 32 << 20;   // too much to hold on to unasked
constexpr std::size_t kMostSpareBlocks = 16;        // one for each call that runs at the same time

// Each block starts with its size. No lock guards them, so a forked child finds none held.
std::array<std::atomic<std::size_t*>, kMostSpareBlocks> spare_blocks;

bool is_worth_keeping(std::size_t bytes) {
  return bytes >= kLeastSpareBytes && bytes <= kMostSpareBytes;
}

std::size_t* take_spare_block() {
  for (std::atomic<std::size_t*>& spare : spare_blocks) {
    if (std::size_t* block = spare.exchange(nullptr); block != nullptr) {
      return block;
    }
  }
  return nullptr;
}

}  // namespace

void ReturnMemory::operator()(std::byte* block) const noexcept {
  std::size_t* size = reinterpret_cast<std::size_t*>(block) - 1;
  const auto takes_it = [size](std::atomic<std::size_t*>& spare) {
    std::size_t* none = nullptr;
    return spare.compare_exchange_strong(none, size);
  };
  if (!is_worth_keeping(*size) || std::ranges::none_of(spare_blocks, takes_it)) {
    operator delete(size);
  }
}

BorrowedMemory borrow_memory(std::size_t bytes) {
  std::size_t* size = is_worth_keeping(bytes) ? take_spare_block() : nullptr;
  if (size == nullptr || *size < bytes) {
    operator delete(size);
    size = new (operator new(sizeof(std::size_t) + bytes)) std::size_t(bytes);
  }
  return BorrowedMemory(reinterpret_cast<std::byte*>(size + 1));
}

void free_spare_memory() noexcept {
  for (std::atomic<std::size_t*>& spare : spare_blocks) {
    operator delete(spare.exchange(nullptr));
  }
}

}  // namespace lanemath
