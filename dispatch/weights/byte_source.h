// Where a checkpoint's bytes come from. Any number of threads may read at once.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace lanemath {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // What a message calls it.
  [[nodiscard]] virtual std::string name() const = 0;

  [[nodiscard]] virtual std::size_t size() const = 0;

  // The range lies within size().
  virtual void read(std::size_t offset, std::span<std::byte> bytes) const = 0;
};

// The file is read on demand and never mapped, since a mapped file that shrinks kills its reader.
std::unique_ptr<ByteSource> open_file(const char* path);

std::unique_ptr<ByteSource> borrow_bytes(std::span<const std::byte> bytes);

}  // namespace lanemath
