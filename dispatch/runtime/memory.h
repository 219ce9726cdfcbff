// Working memory. A driver gets all of it before it writes an output or starts a thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include "dispatch/runtime/borrowed_memory.h"
#include "dispatch/runtime/sizes.h"

namespace lanemath {

inline constexpr std::size_t kCacheLine = 64;
inline constexpr std::size_t kLineFloats = kCacheLine / sizeof(float);

inline std::byte* align_to_cache_line(void* memory) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  return static_cast<std::byte*>(memory) + (round_up(address, kCacheLine) - address);
}

inline std::unique_ptr<std::byte[]> allocate_bytes(std::size_t bytes) {
  return std::make_unique_for_overwrite<std::byte[]>(bytes);
}

// Uninitialised elements that start on a cache line.
template <class T, auto allocate = allocate_bytes>
class Buffer {
 public:
  Buffer() = default;

  // Aligned by hand, because glibc's aligned allocation is several times slower than its plain one.
  explicit Buffer(std::size_t count)
      : bytes_(allocate(checked_product("a buffer", count, sizeof(T)) + kCacheLine)) {}

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(align_to_cache_line(bytes_.get())); }

 private:
  decltype(allocate(0)) bytes_;
};

// One that lasts only as long as a call.
template <class T>
using CallBuffer = Buffer<T, borrow_memory>;

// Cuts one block into arrays that each start on a cache line. Without a block it only measures,
// so the code that lays a workspace out is also the code that sizes it.
class Arena {
 public:
  Arena() = default;
  explicit Arena(void* block) : base_(align_to_cache_line(block)) {}

  template <class T>
  T* take(std::size_t count) {
    const std::size_t offset = used_;
    used_ += round_up(checked_product("the workspace", count, sizeof(T)), kCacheLine);
    require(used_ <= kMaxBytes, "the size of the workspace overflows");
    return base_ == nullptr ? nullptr : reinterpret_cast<T*>(base_ + offset);
  }

  // What a block of any alignment needs for the arrays taken so far.
  [[nodiscard]] std::size_t size() const { return used_ + kCacheLine; }

  template <class LayOut>
  static std::size_t measure(const LayOut& lay_out) {
    Arena arena;
    lay_out(arena);
    return arena.size();
  }

 private:
  std::byte* base_ = nullptr;
  std::size_t used_ = 0;
};

inline bool overlap(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes) {
  const auto a_begin = reinterpret_cast<std::uintptr_t>(a);
  const auto b_begin = reinterpret_cast<std::uintptr_t>(b);
  return a_bytes != 0 && b_bytes != 0 && a_begin < b_begin + b_bytes && b_begin < a_begin + a_bytes;
}

}  // namespace lanemath
