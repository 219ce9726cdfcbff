// A zip archive, with the 64-bit extension that one past 4 GiB needs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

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
    uint32_t checksum;  // 0 if the writer left it out, as PyTorch can be told to
    bool is_compressed;
    bool is_readable;  // not encrypted, and compressed by deflate if at all
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  explicit ZipArchive(Source source);

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const Entries& entries() const { return entries_; }

  // Refuses an entry that is missing or cannot be read.
  [[nodiscard]] const Entry& at(std::string_view name) const;

  // The contents of an entry, which may outlive the archive. The first read checks all of them
  // against the checksum, so an entry that nobody needs costs nothing.
  [[nodiscard]] Source open(std::string_view name) const;

  // The same at once.
  [[nodiscard]] std::string extract(std::string_view name, std::size_t limit) const;

  // Up to `count` bytes of the start, unchecked.
  [[nodiscard]] std::string peek(std::string_view name, std::size_t count) const;

 private:
  [[nodiscard]] std::size_t start_of(std::string_view name) const;

  Source source_;
  Entries entries_;
  LazyDecoder inflated_;
};

}  // namespace lanemath
