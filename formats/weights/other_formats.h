// Recognises the files that are most often mistaken for a checkpoint that Lanemath reads. Each
// function says what the file is and what to do about it, or gives null if that is unknown.
#pragma once

#include <string_view>

namespace lanemath {

// By its first bytes.
const char* describe_other_format(std::string_view start);

// By the name of any entry of a zip archive.
const char* describe_other_archive(std::string_view entry);

// For JSON that is no index of shards. It always has an answer.
const char* describe_other_json(std::string_view text);

}  // namespace lanemath
