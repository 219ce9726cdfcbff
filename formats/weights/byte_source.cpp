#include "formats/weights/byte_source.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "dispatch/os/os.h"
#include "dispatch/runtime/error.h"
#include "formats/weights/quoted.h"

namespace lanemath {
namespace {

[[noreturn]] void fail_to(const char* action, std::string_view path,
                          const std::system_error& error) {
  fail(error.code() == std::errc::not_enough_memory ? Failure::out_of_memory : Failure::io_error,
       "cannot ", action, " '", path, "': ", error.code().message());
}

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
  }

  [[nodiscard]] std::string_view path() const override { return path_; }
  [[nodiscard]] std::size_t size() const override { return stamp_.size; }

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

// By the rules of every system, so that a checkpoint means the same on each.
bool leads_down(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  const bool has_root = path.starts_with('/') || path.find(':') == 1;
  return !path.empty() && !has_root && path.find('\0') == std::string::npos &&
         ("/" + path + "/").find("/../") == std::string::npos;
}

// With its last separator, or empty.
std::string folder_of(std::string_view path) {
  return std::string(path.substr(0, path.find_last_of(os::kPathSeparators) + 1));
}

bool lies_in(const std::string& real_path, const std::string& real_folder) {
  return real_path.starts_with(real_folder.ends_with('/') ? real_folder : real_folder + "/");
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

Source open_file(const std::string& path) {
  try {
    return std::make_shared<FileSource>(path);
  } catch (const std::system_error& error) {
    fail_to("open", path, error);
  }
}

Source open_beside(const ByteSource& checkpoint, std::string_view relative_path, const char* noun) {
  const auto refuse = [&](const char* cause) {
    fail(Failure::bad_file, checkpoint.name(), " needs the ", noun, " ", Quoted{relative_path},
         cause);
  };
  constexpr const char* kOutside = ", which is outside the checkpoint's folder";
  if (!leads_down(std::string(relative_path))) {
    refuse(kOutside);
  }
  if (checkpoint.path().empty()) {
    refuse(", so this checkpoint has to be opened by its path, and not from bytes");
  }
  const std::string folder = folder_of(checkpoint.path());
  const std::string path = folder + std::string(relative_path);
  try {
    // In Hugging Face's cache every file is a link into one folder, which then counts as well.
    const std::string target = os::real_path(path);
    if (!lies_in(target, os::real_path(folder + ".")) &&
        !lies_in(target, folder_of(os::real_path(std::string(checkpoint.path()))))) {
      refuse(kOutside);
    }
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::no_such_file_or_directory) {
      refuse(", which is missing from its folder");
    }
    fail_to("open", path, error);
  }
  return open_file(path);
}

Source borrow_bytes(std::span<const std::byte> bytes) {
  return std::make_shared<MemorySource>(bytes);
}

Source own_bytes(std::string bytes) { return std::make_shared<MemorySource>(std::move(bytes)); }

}  // namespace lanemath
