// The types of a graph's elements.
//
// Arithmetic is done in only three of them: each value is held in whichever type it came in or was
// computed in, as long as that holds it exactly. So a bool or a quantized byte is usually a float.
#pragma once

#include <cstddef>
#include <optional>
#include <ostream>
#include <string_view>

namespace lanemath::graph {

// Numbered as the public constants are.
enum class Type {
  int8 = 0,
  uint8 = 1,
  int32 = 4,
  int64 = 6,
  float32 = 8,
  float64,
  float16,
  bfloat16,
  boolean,
};

std::size_t size_of(Type type);
bool is_real(Type type);
inline bool is_byte(Type type) { return type == Type::int8 || type == Type::uint8; }

// The one of float32, float64 and int64 that holds all its values.
Type working_type(Type type);

// From StoredTensor's spelling. Empty for a type that graphs lack.
std::optional<Type> type_named(std::string_view dtype);

std::ostream& operator<<(std::ostream& text, Type type);

}  // namespace lanemath::graph
