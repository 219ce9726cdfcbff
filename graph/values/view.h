// Strided views of the arrays that a plan works on. Making one moves nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "dispatch/runtime/memory.h"
#include "graph/values/copies.h"
#include "graph/values/dims.h"
#include "graph/values/type.h"

namespace lanemath::graph {

inline constexpr std::size_t kMaxRank = 16;

// Offsets within an array then fit in 32 bits.
inline constexpr int64_t kMaxElements = INT32_MAX;

// Refuses a negative extent, and a shape past the limit.
int64_t count_of(const Dims& shape);

// 0, 1, 2..., which as an order of axes is row-major.
Dims in_order(std::size_t rank);

// Element i is values[order[i]].
Dims permuted(const Dims& values, const Dims& order);
Dims inverse_of(const Dims& order);
Dims with_last(Dims order, int64_t axis);
Dims joined(Dims first, const Dims& second);
Dims part_of(const Dims& values, std::size_t begin, std::size_t end);

// By NumPy's rule. Refuses shapes that do not fit.
Dims broadcast_shape(const Dims& a, const Dims& b);

// One dense array. Only a constant has an address before the plan runs.
struct Memory {
  enum class Home { constant, input, output, workspace };

  Home home = Home::workspace;
  Type type = Type::float32;
  Dims extents;  // from the outermost
  int64_t count = 0;
  std::size_t id = 0;    // a builder numbers its constants and its other arrays apart
  std::size_t port = 0;  // of an input or output

  // Most arrays have each element written once, before anything reads it.
  bool is_rewritten = false;

  Buffer<std::byte> constant;
  Copies copies;
};

struct View {
  std::shared_ptr<Memory> memory;
  int64_t offset = 0;
  Dims shape;
  Dims strides;

  // Over all of `memory`, with the axes in that order from the outermost.
  static View over(std::shared_ptr<Memory> memory, const Dims& shape, const Dims& order);

  [[nodiscard]] Type type() const { return memory->type; }
  [[nodiscard]] std::size_t rank() const { return shape.size(); }
  [[nodiscard]] int64_t count() const;
  [[nodiscard]] bool is_constant() const { return memory->home == Memory::Home::constant; }
  [[nodiscard]] bool varies_along(std::size_t axis) const {
    return shape[axis] > 1 && strides[axis] != 0;
  }

  // Of a constant.
  template <class T>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(memory->constant.data()) + offset;
  }

  // Empty unless it repeats one constant float.
  [[nodiscard]] std::optional<float> only_float() const;

  [[nodiscard]] bool is_row_major() const;
  [[nodiscard]] bool has_each_element_once() const;  // of its memory, and with no axis reversed
  [[nodiscard]] bool has_same_elements(const View& other) const;

  // The least and the greatest offset, in a view that is not empty.
  [[nodiscard]] int64_t lowest() const;
  [[nodiscard]] int64_t highest() const;

  // Its axes from the outermost in memory. Those along which it does not vary come first.
  [[nodiscard]] Dims order() const;

  [[nodiscard]] View transposed(const Dims& order) const;
  [[nodiscard]] View sliced(std::size_t axis, int64_t first, int64_t count, int64_t step = 1) const;
  [[nodiscard]] View with_axis(std::size_t axis, int64_t extent = 1, int64_t stride = 0) const;
  [[nodiscard]] View at(std::size_t axis, int64_t index) const;  // without that axis

  // Refuses a shape that it does not fit.
  [[nodiscard]] View broadcast(const Dims& to) const;

  // With one element along each axis that only repeats.
  [[nodiscard]] View compact() const;

  // Empty if no strides can give that shape, which has as many elements.
  [[nodiscard]] std::optional<View> reshaped(const Dims& to) const;
};

// Where the axes of one shape become those of another, in runs that are as short as can be.
struct Regrouping {
  Range from;
  Range to;
};

// For shapes with equal counts above 0. An axis of one element outside a run belongs to none.
std::vector<Regrouping> regroup(const Dims& from, const Dims& to);

}  // namespace lanemath::graph
