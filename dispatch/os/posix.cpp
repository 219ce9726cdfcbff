// What Linux and macOS share.
#include "dispatch/os/posix.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <new>
#include <system_error>

#include "dispatch/os/os.h"

namespace lanemath::os {
namespace {

[[noreturn]] void throw_last_error() { throw std::system_error(errno, std::generic_category()); }

int open_for_reading(const std::string& path) {
  const Uncancellable scope;
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0) {
    throw_last_error();
  }
  return descriptor;
}

struct stat status_of(std::intptr_t descriptor) {
  struct stat status {};
  if (fstat(static_cast<int>(descriptor), &status) != 0) {
    throw_last_error();
  }
  return status;
}

}  // namespace

File::File(const std::string& path) : handle_(open_for_reading(path)) {}

File::~File() {
  const Uncancellable scope;
  close(static_cast<int>(handle_));
}

File::Kind File::kind() const {
  const mode_t mode = status_of(handle_).st_mode;
  if (S_ISREG(mode)) {
    return Kind::regular;
  }
  return S_ISDIR(mode) ? Kind::folder : Kind::other;
}

File::Stamp File::stamp() const {
  const struct stat status = status_of(handle_);
  const timespec modified = time_modified(status);
  // Unsigned, because a date centuries away wraps around.
  const std::uint64_t nanoseconds =
      static_cast<std::uint64_t>(modified.tv_sec) * std::nano::den + modified.tv_nsec;
  return {static_cast<std::uint64_t>(status.st_size), static_cast<std::int64_t>(nanoseconds)};
}

std::size_t File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  const Uncancellable scope;
  std::size_t done = 0;
  while (done < bytes.size()) {
    // macOS refuses to be asked for more.
    const std::size_t wanted = std::min<std::size_t>(bytes.size() - done, INT_MAX);
    const ssize_t count =
        pread(static_cast<int>(handle_), &bytes[done], wanted, static_cast<off_t>(offset + done));
    if (count > 0) {
      done += static_cast<std::size_t>(count);
    } else if (count == 0) {
      break;
    } else if (errno != EINTR) {
      throw_last_error();
    }
  }
  return done;
}

const char* const kPathSeparators = "/";

std::string real_path(const std::string& path) { return std::filesystem::canonical(path); }

// libstdc++'s directory_iterator ends the process if an allocation fails.
std::vector<std::string> names_in_folder(const std::string& path) {
  const Uncancellable scope;
  const auto close_folder = [](DIR* folder) { closedir(folder); };
  const std::unique_ptr<DIR, decltype(close_folder)> folder(opendir(path.c_str()));
  std::vector<std::string> names;
  while (folder != nullptr) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) {
      break;
    }
    names.emplace_back(entry->d_name);
  }
  if (errno != 0 && errno != EACCES && errno != EPERM) {
    throw_last_error();
  }
  return names;
}

void* load_library(const std::string& name) {
  const Uncancellable scope;  // for the library's initialisers
  return dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
}

void unload_library(void* library) noexcept {
  const Uncancellable scope;
  dlclose(library);
}

void* find_symbol(void* library, const char* name) noexcept { return dlsym(library, name); }

void ReleasePages::operator()(std::byte* pages) const noexcept { munmap(pages, bytes); }

Pages allocate_pages(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return {static_cast<std::byte*>(pages), {bytes}};
}

void* allocate_aligned(std::size_t alignment, std::size_t bytes) noexcept {
  return std::aligned_alloc(alignment, bytes);
}

void free_aligned(void* block) noexcept { std::free(block); }

std::optional<std::uint64_t> address_space_limit() noexcept {
  rlimit all{};
  rlimit writable{};
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &writable);
  const rlim_t least = std::min(all.rlim_cur, writable.rlim_cur);
  return least == RLIM_INFINITY ? std::nullopt : std::optional<std::uint64_t>(least);
}

bool start_thread(void (*run)()) noexcept {
  if (!stay_loaded()) {
    return false;
  }
  // A thread inherits the mask of the one that starts it. Faults must still reach their handlers,
  // and a profiler's ticks the threads that spend the time.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) {
    sigdelset(&blocked, own);
  }
  const auto enter = [](void* function) -> void* {
    name_this_thread("lanemath");
    reinterpret_cast<void (*)()>(function)();
    return nullptr;
  };
  sigset_t saved;
  pthread_sigmask(SIG_SETMASK, &blocked, &saved);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, enter, reinterpret_cast<void*>(run)) == 0;
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  return started && pthread_detach(thread) == 0;
}

std::size_t spare_threads(std::size_t wanted, std::size_t stack_bytes) noexcept {
  const Uncancellable scope;
  const std::unique_ptr<pthread_t[]> threads(new (std::nothrow) pthread_t[wanted]);
  const auto pass_gate = [](void* gate) -> void* {
    const std::scoped_lock passing(*static_cast<std::mutex*>(gate));
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // This refuses a size that is too small, such as 0, and the default then stays.
  pthread_attr_setstacksize(&attributes, stack_bytes);

  std::size_t started = 0;
  std::mutex gate;
  {
    const std::scoped_lock closed(gate);
    while (threads != nullptr && started < wanted &&
           pthread_create(&threads[started], &attributes, pass_gate, &gate) == 0) {
      ++started;
    }
  }
  for (std::size_t i = 0; i < started; ++i) {
    pthread_join(threads[i], nullptr);
  }
  pthread_attr_destroy(&attributes);
  return started;
}

bool call_in_forked_child(void (*handler)()) noexcept {
  return pthread_atfork(nullptr, nullptr, handler) == 0;
}

}  // namespace lanemath::os
