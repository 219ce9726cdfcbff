// The safetensors format: the size of the header in 8 little-endian bytes, the header in JSON, and
// then every tensor's bytes, end to end.
#pragma once

#include <cstddef>
#include <string_view>

#include "formats/weights/byte_source.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

inline constexpr std::size_t kMaxHeaderBytes = std::size_t{16} << 20;

bool is_safetensors(std::string_view start);
Contents read_safetensors(const Source& source);

// safetensors.torch.save_model keeps one of the names of a tied tensor, and records each other one
// in the metadata, with the kept name as its value.
void add_tied_tensors(Contents& contents);

}  // namespace lanemath
