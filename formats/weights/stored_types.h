// The types in which a checkpoint stores its elements.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace lanemath {

struct StoredType {
  std::string_view name;  // as safetensors spells it
  std::size_t size;

  // Converts `count` elements of any alignment, `step` bytes apart, to values that lie `value_step`
  // floats apart. Null for an integer type.
  void (*to_floats)(const std::byte* elements, std::ptrdiff_t step, std::ptrdiff_t count,
                    float* values, std::ptrdiff_t value_step);
};

// The types of lanemath_dtype, in its order.
std::span<const StoredType> stored_types();

// Also finds the 8-bit floats, which only files have. Null for another type, such as BOOL.
const StoredType* find_stored_type(std::string_view name);

}  // namespace lanemath
