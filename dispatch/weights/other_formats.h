// Recognises the files that are most often mistaken for safetensors.
#pragma once

#include <string_view>

namespace lanemath {

// What a file that starts with these bytes is, and what to do about it; null if that is unknown.
const char* describe_other_format(std::string_view start);

}  // namespace lanemath
