// Undoes deflate (RFC 1951). Only a few pages of TorchScript's code need it, so it is short instead
// of fast, and spares every user of the library a dependency on zlib.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace lanemath {

// Nothing if the stream is invalid, or does not give exactly `size` bytes.
std::optional<std::string> inflate(std::string_view stream, std::size_t size);

}  // namespace lanemath
