// All that the library asks of the operating system. Each system has its files beside this one.
// Paths are UTF-8. Nothing here is a point at which the calling thread can be cancelled.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lanemath::os {

// Files. What fails throws std::system_error, whose code compares with std::errc.

class File {
 public:
  enum class Kind { regular, folder, other };

  struct Stamp {
    std::uint64_t size;
    std::int64_t modified;  // in the system's own units
    bool operator==(const Stamp&) const = default;
  };

  // Opens for reading, and never waits, even for a pipe. Others may still write, rename or delete
  // the file.
  explicit File(const std::string& path);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  // Only a regular file can be stamped and read.
  [[nodiscard]] Kind kind() const;

  // As of now, so it changes if the file is rewritten in place.
  [[nodiscard]] Stamp stamp() const;

  // Returns how many bytes it read, which is all of them unless the file ends first. Any number of
  // threads may read at once.
  [[nodiscard]] std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  std::intptr_t handle_;
};

extern const char* const kPathSeparators;

// The absolute path of something that exists, with no links or "..", and with '/' between its
// parts.
std::string real_path(const std::string& path);

// In any order, and perhaps with "." and "..". There are none in a folder that may not be listed.
std::vector<std::string> names_in_folder(const std::string& path);

// Libraries.

// What the system's OpenBLAS is called.
extern const char* const kOpenBlasName;

// Null if it cannot be loaded. Its symbols stay out of the program's scope.
void* load_library(const std::string& name);
void unload_library(void* library) noexcept;

// Null if the library lacks it. A null library stands for what is loaded already.
void* find_symbol(void* library, const char* name) noexcept;

// The function that the library itself would call by that name, or null.
void* find_import(void* library, const char* name) noexcept;

// The environment, as the host last set it. A variable that is not set reads as empty.

// A word or a few numbers, ended by a zero. It is in a file of its own, which needs no C++ runtime.
using Setting = std::array<char, 256>;
Setting setting(const char* name) noexcept;

// A variable that may name code to load. Empty in a program with raised privileges.
std::string trusted_variable(const char* name);

// Memory.

struct ReleasePages {
  std::size_t bytes;
  void operator()(std::byte* pages) const noexcept;
};
using Pages = std::unique_ptr<std::byte[], ReleasePages>;

// Zeros that go straight back to the system when freed, where the heap might keep them. Throws
// std::bad_alloc.
Pages allocate_pages(std::size_t bytes);

// Null if it fails. `bytes` is a multiple of `alignment`.
void* allocate_aligned(std::size_t alignment, std::size_t bytes) noexcept;
void free_aligned(void* block) noexcept;

// The most that the process may map, in bytes, if that is limited.
std::optional<std::uint64_t> address_space_limit() noexcept;

// Processors.

// One core's data cache at level 1 or 2, in bytes, or 0 if the system does not say.
std::size_t cache_bytes(int level) noexcept;

// How many CPUs this thread may run on, at least 1.
int cpu_count() noexcept;

// How many CPUs' worth of time the process's container allows, if that is limited. Tests pass the
// `root` of a file system of their own.
std::optional<double> cpu_quota(const std::string& root = "/");

// Where this thread was running a moment ago.
int current_cpu() noexcept;

// Moves this thread to another CPU, if its affinity mask has one. The mask stays as it was.
void leave_cpu() noexcept;

// Threads.

// Starts a thread that lasts as long as the process, and keeps the library loaded for it. Neither
// it nor the threads that it starts take the host's signals. False if there is no room for it.
bool start_thread(void (*run)()) noexcept;

// How many more threads, up to `wanted`, the process can start now. A stack of 0 is the default.
std::size_t spare_threads(std::size_t wanted, std::size_t stack_bytes) noexcept;

using Word = std::atomic<std::uint32_t>;

// Sleeps if `word` holds `value`, until it is woken or the time is up. It may return sooner.
void sleep_on(const Word& word, std::uint32_t value,
              std::optional<std::chrono::nanoseconds> timeout) noexcept;
void wake_all(const Word& word) noexcept;

// Has the child of every later fork call `handler`. False if there is no room to record it.
bool call_in_forked_child(void (*handler)()) noexcept;

}  // namespace lanemath::os
