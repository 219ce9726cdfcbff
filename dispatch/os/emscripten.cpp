// WebAssembly, which has memory but no files, libraries or threads. Its module holds only graphs,
// so this is only the part of os.h that they use.
#include <cstdlib>
#include <new>
#include <system_error>

#include "dispatch/os/os.h"

namespace lanemath::os {
namespace {

[[noreturn]] void refuse_files() {
  throw std::system_error(std::make_error_code(std::errc::not_supported));
}

}  // namespace

File::File(const std::string& /*path*/) : handle_(0) { refuse_files(); }
File::~File() = default;
File::Kind File::kind() const { refuse_files(); }
File::Stamp File::stamp() const { refuse_files(); }
std::size_t File::read(std::uint64_t /*offset*/, std::span<std::byte> /*bytes*/) const {
  refuse_files();
}

const char* const kPathSeparators = "/";

std::string real_path(const std::string& /*path*/) { refuse_files(); }
std::vector<std::string> names_in_folder(const std::string& /*path*/) { refuse_files(); }

// The module's memory never shrinks, so the heap is as good a source as any.
Pages allocate_pages(std::size_t bytes) {
  Pages pages(static_cast<std::byte*>(std::calloc(bytes, 1)), {bytes});
  if (!pages) {
    throw std::bad_alloc();
  }
  return pages;
}

void ReleasePages::operator()(std::byte* pages) const noexcept { std::free(pages); }

std::size_t cache_bytes(int /*level*/) noexcept { return 0; }

std::optional<double> cpu_quota(const std::string& /*root*/) { return std::nullopt; }

}  // namespace lanemath::os
