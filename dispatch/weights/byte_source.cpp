#include "dispatch/weights/byte_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "dispatch/runtime/error.h"
#include "dispatch/weights/quoted.h"

namespace lanemath {
namespace {

class File final : public ByteSource {
 public:
  explicit File(std::string path) : path_(std::move(path)) {}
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
      fail(Failure::io_error, name(), " is a directory; expected a checkpoint file");
    }
    if (!S_ISREG(status.st_mode)) {
      fail(Failure::io_error, name(), " is a pipe or a device; expected a regular file");
    }
    size_ = static_cast<std::size_t>(status.st_size);
  }

  [[nodiscard]] std::string_view path() const override { return path_; }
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

class Memory final : public ByteSource {
 public:
  explicit Memory(std::span<const std::byte> bytes) : bytes_(bytes) {}
  explicit Memory(std::string bytes)
      : owned_(std::move(bytes)), bytes_(std::as_bytes(std::span(owned_))) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  [[nodiscard]] std::size_t size() const override { return bytes_.size(); }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    std::copy_n(bytes_.data() + offset, bytes.size(), bytes.data());
  }

 private:
  std::string owned_;
  std::span<const std::byte> bytes_;
};

namespace fs = std::filesystem;

fs::path path_of(std::string_view text) { return std::u8string(text.begin(), text.end()); }

bool leads_down(const fs::path& path) {
  return !path.empty() && !path.has_root_path() &&
         std::find(path.begin(), path.end(), "..") == path.end();
}

// With every link followed. Empty if there is no such file.
fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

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

Source open_file(std::string path) {
  auto file = std::make_shared<File>(std::move(path));
  file->open();
  return file;
}

Source open_beside(const ByteSource& checkpoint, std::string_view relative_path) {
  if (checkpoint.path().empty()) {
    fail(Failure::bad_file, "this checkpoint keeps tensors in another file, ",
         Quoted{relative_path}, ", so it has to be opened by its path and not from bytes");
  }
  const auto require_inside = [&](bool inside) {
    if (!inside) {
      fail(Failure::bad_file, checkpoint.name(), " names the file ", Quoted{relative_path},
           ", which is outside its folder");
    }
  };
  require_inside(relative_path.find('\0') == std::string_view::npos &&
                 leads_down(path_of(relative_path)));
  const fs::path own_path = path_of(checkpoint.path());
  const fs::path path = own_path.parent_path() / path_of(relative_path);
  const fs::path target = resolved(path);
  if (target.empty()) {
    fail(Failure::bad_file, checkpoint.name(), " needs the file ", Quoted{relative_path},
         ", which is missing from its folder");
  }
  // In Hugging Face's cache every file is a link into one folder, which then counts as well.
  require_inside(leads_down(target.lexically_relative(resolved(own_path.parent_path() / "."))) ||
                 leads_down(target.lexically_relative(resolved(own_path).parent_path())));
  const std::u8string text = path.u8string();
  return open_file({text.begin(), text.end()});
}

Source borrow_bytes(std::span<const std::byte> bytes) { return std::make_shared<Memory>(bytes); }

Source own_bytes(std::string bytes) { return std::make_shared<Memory>(std::move(bytes)); }

}  // namespace lanemath
