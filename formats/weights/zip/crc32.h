// The checksum of zip archives. inflate.h says why no library computes it.
#pragma once

#include <cstdint>
#include <string_view>

namespace lanemath {

// `before` is the checksum of the bytes that precede these.
uint32_t crc32(std::string_view bytes, uint32_t before = 0);

}  // namespace lanemath
