// The directory of a zip archive, with the 64-bit extension that one past 4 GiB needs.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "dispatch/runtime/sizes.h"
#include "formats/weights/byte_source.h"

namespace lanemath {

// An entry takes about 80 bytes.
inline constexpr std::size_t kMaxZipDirectoryBytes = std::size_t{32} << 20;

class ZipArchive {
 public:
  struct Entry {
    std::size_t header;  // where its local header starts
    std::size_t stored_size;
    std::size_t size;
    bool is_compressed;
    bool is_readable;  // not encrypted, and compressed by deflate if at all
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  explicit ZipArchive(const ByteSource& source);

  [[nodiscard]] const Entries& entries() const { return entries_; }

  // Where the bytes of an entry lie, which has to be there and not compressed.
  [[nodiscard]] Range locate(std::string_view name) const;

  // The contents of an entry, compressed or not.
  [[nodiscard]] std::string extract(std::string_view name, std::size_t limit) const;

 private:
  [[nodiscard]] const Entry& at(std::string_view name) const;
  [[nodiscard]] Range stored_bytes(const Entry& entry) const;

  const ByteSource& source_;
  Entries entries_;
};

}  // namespace lanemath
