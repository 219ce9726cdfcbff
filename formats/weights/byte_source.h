// Where a checkpoint's bytes come from. Any number of threads may read at once.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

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

// A file that a checkpoint names, such as a shard. It is refused unless it lies in the checkpoint's
// folder or below, so that a checkpoint from a stranger cannot pass off a private file as weights.
Source open_beside(const ByteSource& checkpoint, std::string_view relative_path,
                   const char* noun = "file");

Source borrow_bytes(std::span<const std::byte> bytes);
Source own_bytes(std::string bytes);

}  // namespace lanemath
