// Extents, strides, or a list of axes. Planning makes thousands, and with std::vector it spent most
// of its time allocating them. So this vector holds the usual few in itself.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>
#include <utility>

namespace lanemath::graph {

class Dims {
 public:
  using value_type = int64_t;

  Dims() = default;
  explicit Dims(std::size_t count, int64_t value = 0) { resize(count, value); }
  Dims(std::initializer_list<int64_t> values) : Dims(values.begin(), values.end()) {}
  explicit Dims(std::span<const int64_t> values)
      : Dims(values.data(), values.data() + values.size()) {}
  Dims(const int64_t* first, const int64_t* last) { insert(end(), first, last); }
  Dims(const Dims& other) : size_(other.size_), capacity_(other.capacity_), held_(other.held_) {
    if (is_on_heap()) [[unlikely]] {
      held_.heap = other.copied(capacity_);
    }
  }
  Dims(Dims&& other) noexcept { take(other); }
  Dims& operator=(Dims other) noexcept {
    release();
    take(other);
    return *this;
  }
  ~Dims() { release(); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  [[nodiscard]] int64_t* begin() { return is_on_heap() ? held_.heap : held_.few.data(); }
  [[nodiscard]] int64_t* end() { return begin() + size_; }
  [[nodiscard]] const int64_t* begin() const {
    return is_on_heap() ? held_.heap : held_.few.data();
  }
  [[nodiscard]] const int64_t* end() const { return begin() + size_; }
  [[nodiscard]] int64_t* data() { return begin(); }
  [[nodiscard]] const int64_t* data() const { return begin(); }
  [[nodiscard]] auto rbegin() const { return std::reverse_iterator(end()); }
  [[nodiscard]] auto rend() const { return std::reverse_iterator(begin()); }

  int64_t& operator[](std::size_t index) { return begin()[index]; }
  const int64_t& operator[](std::size_t index) const { return begin()[index]; }
  [[nodiscard]] int64_t& back() { return end()[-1]; }
  [[nodiscard]] const int64_t& back() const { return end()[-1]; }

  void resize(std::size_t count, int64_t value = 0) {
    if (count > capacity_) [[unlikely]] {
      grow(count);
    }
    std::fill(end(), std::max(end(), begin() + count), value);
    size_ = count;
  }
  void push_back(int64_t value) { resize(size_ + 1, value); }

  // The new values are not its own.
  void insert(const int64_t* place, const int64_t* first, const int64_t* last) {
    const std::ptrdiff_t index = place - begin();
    const std::ptrdiff_t count = last - first;
    resize(size_ + static_cast<std::size_t>(count));
    std::shift_right(begin() + index, end(), count);
    std::copy(first, last, begin() + index);
  }
  void insert(const int64_t* place, int64_t value) { insert(place, &value, &value + 1); }

  template <class Predicate>
  void erase_if(Predicate predicate) {
    size_ = static_cast<std::size_t>(std::remove_if(begin(), end(), predicate) - begin());
  }
  void erase(const int64_t* place) {
    std::shift_left(begin() + (place - begin()), end(), 1);
    --size_;
  }

  friend bool operator==(const Dims& a, const Dims& b) { return std::ranges::equal(a, b); }
  friend bool operator<(const Dims& a, const Dims& b) {
    return std::ranges::lexicographical_compare(a, b);
  }

 private:
  static constexpr std::size_t kFew = 8;

  [[nodiscard]] bool is_on_heap() const { return capacity_ > kFew; }
  [[nodiscard]] int64_t* copied(std::size_t capacity) const;
  void grow(std::size_t count);

  void release() {
    if (is_on_heap()) [[unlikely]] {
      delete[] held_.heap;
    }
  }
  void take(Dims& other) {
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, kFew);
    held_ = other.held_;
  }

  std::size_t size_ = 0;
  std::size_t capacity_ = kFew;
  union {
    std::array<int64_t, kFew> few;
    int64_t* heap;
  } held_{};
};

}  // namespace lanemath::graph
