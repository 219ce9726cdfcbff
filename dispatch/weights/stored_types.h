// The types in which a checkpoint stores its elements.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace lanemath {

struct StoredType {
  std::string_view name;  // as safetensors spells it
  std::size_t size;

  // Converts `count` elements of any alignment, `step` bytes apart. Null for an integer type.
  void (*to_floats)(const std::byte* elements, std::ptrdiff_t step, std::size_t count,
                    float* values);
};

// In the order of lanemath_dtype.
std::span<const StoredType> stored_types();

// Null for a type that files may have and lanemath_dtype has not, such as BOOL.
const StoredType* find_stored_type(std::string_view name);

}  // namespace lanemath
