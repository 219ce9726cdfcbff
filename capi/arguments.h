// Checks that many exports share. Each refuses with a message that names the argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "dispatch/runtime/error.h"
#include "dispatch/runtime/memory.h"
#include "dispatch/runtime/sizes.h"

namespace lanemath {

template <class T>
T& dereference(T* pointer, const char* name) {
  require(pointer != nullptr, name, " is null");
  return *pointer;
}

inline std::size_t count_of(int64_t value, const char* name, int64_t least = 0) {
  require(value >= least, name, " is ", value, "; expected at least ", least);
  require(std::in_range<std::size_t>(value), name, " is ", value, "; expected at most ", SIZE_MAX);
  return static_cast<std::size_t>(value);
}

// An array may be null only if it is empty. Its name may come in parts.
template <class T, class... Name>
void require_array(const T* array, std::size_t count, const Name&... name) {
  require(array != nullptr || count == 0, name..., " is null");
  require(reinterpret_cast<std::uintptr_t>(array) % alignof(T) == 0, name...,
          " is not aligned for its elements of ", sizeof(T), " bytes");
}

struct NamedBytes {
  const char* name;
  const void* data;
  std::size_t size;
};

// The memory of a dense array with these extents.
template <class T, class... Extents>
NamedBytes checked_array(const char* name, const T* array, Extents... extents) {
  const std::size_t size = checked_product(name, extents..., sizeof(T));
  require_array(array, size, name);
  return {name, array, size};
}

inline void require_apart(NamedBytes output, NamedBytes other) {
  require(!overlap(output.data, output.size, other.data, other.size), output.name, " overlaps ",
          other.name);
}

}  // namespace lanemath
