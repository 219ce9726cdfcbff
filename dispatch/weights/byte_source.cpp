#include "dispatch/weights/byte_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "dispatch/runtime/error.h"

namespace lanemath {
namespace {

class File final : public ByteSource {
 public:
  explicit File(const char* path) : path_(path) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  ~File() override {
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
  }

  // Not part of the constructor, so that a failure here runs the destructor.
  void open() {
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    descriptor_ = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status {};
    if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) {
      fail_to("open", errno);
    }
    if (S_ISDIR(status.st_mode)) {
      fail(Failure::io_error, name(), " is a directory; expected a .safetensors file");
    }
    if (!S_ISREG(status.st_mode)) {
      fail(Failure::io_error, name(), " is a pipe or a device; expected a regular file");
    }
    size_ = static_cast<std::size_t>(status.st_size);
  }

  [[nodiscard]] std::string name() const override { return "'" + path_ + "'"; }
  [[nodiscard]] std::size_t size() const override { return size_; }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (count > 0) {
        done += static_cast<std::size_t>(count);
      } else if (count == 0) {
        fail(Failure::io_error, name(), " has been truncated since it was opened");
      } else if (errno != EINTR) {
        fail_to("read", errno);
      }
    }
  }

 private:
  [[noreturn]] void fail_to(const char* action, int error) const {
    fail(error == ENOMEM ? Failure::out_of_memory : Failure::io_error, "cannot ", action, " ",
         name(), ": ", std::generic_category().message(error));
  }

  std::string path_;
  int descriptor_ = -1;
  std::size_t size_ = 0;
};

class BorrowedBytes final : public ByteSource {
 public:
  explicit BorrowedBytes(std::span<const std::byte> bytes) : bytes_(bytes) {}

  [[nodiscard]] std::string name() const override { return "the buffer"; }
  [[nodiscard]] std::size_t size() const override { return bytes_.size(); }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    std::copy_n(bytes_.data() + offset, bytes.size(), bytes.data());
  }

 private:
  std::span<const std::byte> bytes_;
};

}  // namespace

std::unique_ptr<ByteSource> open_file(const char* path) {
  auto file = std::make_unique<File>(path);
  file->open();
  return file;
}

std::unique_ptr<ByteSource> borrow_bytes(std::span<const std::byte> bytes) {
  return std::make_unique<BorrowedBytes>(bytes);
}

}  // namespace lanemath
