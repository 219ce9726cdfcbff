// A checkpoint in several files. Its index is JSON, whose "weight_map" names each tensor's file.
#pragma once

#include <cstddef>
#include <string_view>

#include "formats/weights/byte_source.h"
#include "formats/weights/weight_set.h"

namespace lanemath {

// Each stays open, and a process may often have only 1024 files open.
inline constexpr std::size_t kMaxShards = 1000;

bool is_shard_index(std::string_view start);

// `read_shard` reads one file.
Contents read_shards(const ByteSource& index, Contents (*read_shard)(const Source&));

// A shard looks like a whole checkpoint, and could pass for a shorter model. An index beside it
// gives it away, or else a name such as model-00001-of-00002.safetensors, which is then refused.
// Null for a file that is no shard.
Source index_of_shard(const ByteSource& file);

}  // namespace lanemath
