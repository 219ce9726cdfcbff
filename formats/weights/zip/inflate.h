// Undoes deflate (RFC 1951). zlib or libdeflate would have to be compiled for each target, and the
// build neither vendors nor downloads sources: Debian has no build of either for WebAssembly or
// macOS, and Emscripten's port of zlib is a download.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace lanemath {

// The first `size` bytes that the stream gives. Nothing if it is invalid or ends before them.
std::optional<std::string> inflate(std::string_view stream, std::size_t size);

}  // namespace lanemath
