// The safetensors format: the size of the header in 8 little-endian bytes, the header in JSON, and
// then every tensor's bytes, end to end.
#pragma once

#include <cstddef>
#include <memory>

#include "dispatch/weights/byte_source.h"
#include "dispatch/weights/weight_set.h"

namespace lanemath {

inline constexpr std::size_t kMaxHeaderBytes = std::size_t{16} << 20;

// Reads and checks the header, and leaves the tensors' bytes in the source.
WeightSet read_safetensors(std::unique_ptr<ByteSource> source);

}  // namespace lanemath
