#include "formats/weights/byte_source.h"

#include <algorithm>
#include <mutex>
#include <system_error>
#include <utility>

#include "dispatch/os/os.h"
#include "dispatch/runtime/error.h"

namespace lanemath {
namespace {

class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::string& path) : path_(path), file_(path) {
    if (file_.kind() == os::File::Kind::folder) {
      fail(Failure::io_error, name(), " is a directory; expected a checkpoint file");
    }
    if (file_.kind() != os::File::Kind::regular) {
      fail(Failure::io_error, name(), " is a pipe or a device; expected a regular file");
    }
    stamp_ = file_.stamp();
    if (!std::in_range<std::ptrdiff_t>(stamp_.size)) {
      fail(Failure::unsupported, name(), " is too large for a 32-bit program");
    }
  }

  [[nodiscard]] std::string_view path() const override { return path_; }
  [[nodiscard]] std::size_t size() const override { return static_cast<std::size_t>(stamp_.size); }

  // A writer changes the stamp before the bytes, so it is checked after them.
  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    try {
      if (file_.read(offset, bytes) != bytes.size()) {
        fail(Failure::io_error, name(), " has been truncated since it was opened");
      }
      if (const os::File::Stamp now = file_.stamp(); now != stamp_) {
        fail(Failure::io_error, name(), " has been ", now.size < size() ? "truncated" : "changed",
             " since it was opened. Open it again");
      }
    } catch (const std::system_error& error) {
      fail_to("read", path_, error);
    }
  }

 private:
  std::string path_;
  os::File file_;
  os::File::Stamp stamp_{};
};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::span<const std::byte> bytes) : bytes_(bytes) {}
  explicit MemorySource(std::string bytes)
      : owned_(std::move(bytes)), bytes_(std::as_bytes(std::span(owned_))) {}
  MemorySource(const MemorySource&) = delete;
  MemorySource& operator=(const MemorySource&) = delete;

  [[nodiscard]] std::size_t size() const override { return bytes_.size(); }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    std::copy_n(bytes_.data() + offset, bytes.size(), bytes.data());
  }

 private:
  std::string owned_;
  std::span<const std::byte> bytes_;
};

}  // namespace

std::string ByteSource::read_text(std::size_t offset, std::size_t count) const {
  require_range(offset, count);
  std::string text(count, '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

void ByteSource::require_range(std::size_t offset, std::size_t count) const {
  if (offset > size() || count > size() - offset) {
    fail(Failure::bad_file, name(), " is truncated or damaged: it has ", size(),
         " bytes, but should have ", count, " more after byte ", offset);
  }
}

std::string ByteSource::name() const {
  return path().empty() ? "the buffer" : std::string("'").append(path()).append("'");
}

Source open_file(const std::string& path) {
  try {
    return std::make_shared<FileSource>(path);
  } catch (const std::system_error& error) {
    fail_to("open", path, error);
  }
}

void fail_to(const char* action, std::string_view path, const std::system_error& error) {
  fail(error.code() == std::errc::not_enough_memory ? Failure::out_of_memory : Failure::io_error,
       "cannot ", action, " '", path, "': ", error.code().message());
}

Source borrow_bytes(std::span<const std::byte> bytes) {
  return std::make_shared<MemorySource>(bytes);
}

Source own_bytes(std::string bytes) { return std::make_shared<MemorySource>(std::move(bytes)); }

struct LazyDecoder::Cache {
  std::mutex mutex;
  std::weak_ptr<const ByteSource> owner;
  std::string bytes;
};

class LazyDecoder::Decoded final : public ByteSource, public std::enable_shared_from_this<Decoded> {
 public:
  Decoded(std::shared_ptr<Cache> cache, std::size_t size, std::size_t stored_size,
          std::function<std::string()> decode)
      : cache_(std::move(cache)),
        size_(size),
        stored_size_(stored_size),
        decode_(std::move(decode)) {}

  [[nodiscard]] std::size_t size() const override { return size_; }
  [[nodiscard]] std::size_t stored_size() const override { return stored_size_; }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    const std::scoped_lock lock(cache_->mutex);
    if (cache_->owner.lock().get() != this) {
      cache_->owner.reset();
      std::string().swap(cache_->bytes);
      cache_->bytes = decode_();
      cache_->owner = weak_from_this();
    }
    std::copy_n(&cache_->bytes[offset], bytes.size(), reinterpret_cast<char*>(bytes.data()));
  }

 private:
  std::shared_ptr<Cache> cache_;
  std::size_t size_;
  std::size_t stored_size_;
  std::function<std::string()> decode_;
};

LazyDecoder::LazyDecoder() : cache_(std::make_shared<Cache>()) {}

Source LazyDecoder::source(std::size_t size, std::size_t stored_size,
                           std::function<std::string()> decode) const {
  return std::make_shared<Decoded>(cache_, size, stored_size, std::move(decode));
}

}  // namespace lanemath
