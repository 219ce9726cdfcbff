// Where a checkpoint's bytes come from. Any number of threads may read at once.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "dispatch/runtime/sizes.h"

namespace lanemath {

class ByteSource;

// Shared by the tensors that lie in it, so a file stays open for as long as one of them lasts.
using Source = std::shared_ptr<const ByteSource>;

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // In UTF-8. Empty for bytes in memory.
  [[nodiscard]] virtual std::string_view path() const { return {}; }

  [[nodiscard]] virtual std::size_t size() const = 0;

  // What it takes of its file, which differs if it is compressed.
  [[nodiscard]] virtual std::size_t stored_size() const { return size(); }

  // The range lies within size().
  virtual void read(std::size_t offset, std::span<std::byte> bytes) const = 0;

  // The same, but a range that passes the end is refused as a sign of a truncated file.
  [[nodiscard]] std::string read_text(std::size_t offset, std::size_t count) const;
  void require_range(std::size_t offset, std::size_t count) const;

  // What a message calls it.
  [[nodiscard]] std::string name() const;
};

// The file is read on demand and never mapped, since a mapped file that shrinks kills its reader.
// A read fails if the file has changed since it was opened.
Source open_file(const std::string& path);

[[noreturn]] void fail_to(const char* action, std::string_view path,
                          const std::system_error& error);

Source borrow_bytes(std::span<const std::byte> bytes);
Source own_bytes(std::string bytes);

// Makes sources whose bytes are decoded when they are read. Only those of the last one that was
// read are kept, since a checkpoint's tensors are read one at a time.
class LazyDecoder {
 public:
  LazyDecoder();

  // `decode` gives `size` bytes, or fails. It reads no other source of this decoder.
  [[nodiscard]] Source source(std::size_t size, std::size_t stored_size,
                              std::function<std::string()> decode) const;

 private:
  struct Cache;
  class Decoded;

  std::shared_ptr<Cache> cache_;
};

}  // namespace lanemath
