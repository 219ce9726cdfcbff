// Arrays that catch a kernel straying outside them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace lanemath::test {

// Where an array lies in its pages: against the inaccessible page after it, or `offset` elements
// from the one before it.
struct Placement {
  bool at_end;
  std::size_t offset;
};

inline constexpr Placement kAtEnd{true, 0};
inline constexpr Placement kAtStart{false, 0};

// Against each guard page, and at every float's offset in a cache line.
std::vector<Placement> every_placement();

// Bytes between two inaccessible pages. The rest of their pages holds NaNs, so that a stray read
// spoils the result; a stray write fails the test when the bytes are released.
class GuardedBytes {
 public:
  GuardedBytes(std::size_t size, bool at_end, std::size_t offset);
  ~GuardedBytes();
  GuardedBytes(const GuardedBytes&) = delete;
  GuardedBytes& operator=(const GuardedBytes&) = delete;

  [[nodiscard]] std::byte* data() const { return bytes_.data(); }

 private:
  std::span<std::byte> pages_;
  std::span<std::byte> bytes_;
};

template <class T>
class GuardedArray {
 public:
  explicit GuardedArray(const std::vector<T>& values, Placement placement = kAtEnd)
      : bytes_(values.size() * sizeof(T), placement.at_end, placement.offset * sizeof(T)),
        size_(values.size()) {
    std::copy(values.begin(), values.end(), data());
  }

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(bytes_.data()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  T& operator[](std::size_t i) const { return data()[i]; }
  [[nodiscard]] std::vector<T> values() const { return {data(), data() + size_}; }

 private:
  GuardedBytes bytes_;
  std::size_t size_;
};

}  // namespace lanemath::test
