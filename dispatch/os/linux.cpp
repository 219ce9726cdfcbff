#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <new>
#include <system_error>

#include "dispatch/os/os.h"

namespace lanemath::os {
namespace {

namespace fs = std::filesystem;

// Cancelling a thread unwinds its stack, which would abort the process at our C boundary. The
// request stays pending, for the host's own next cancellation point.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved_); }
  ~Uncancellable() { pthread_setcancelstate(saved_, nullptr); }
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;

 private:
  int saved_ = PTHREAD_CANCEL_ENABLE;
};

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

// Version 2 of control groups has both numbers in one file, and version 1 has a file for each. No
// limit is "max" in the first and -1 in the second.
std::optional<double> quota_of(const fs::path& group) {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) {
    return std::nullopt;
  }
  return static_cast<double>(quota) / static_cast<double>(period);
}

// Controllers that share a mount may be listed in another order than its name has them.
fs::path mount_of(const std::string& controllers, const fs::path& mounts) {
  for (const char* name : {controllers.c_str(), "cpu,cpuacct", "cpuacct,cpu"}) {
    if (std::error_code error; fs::exists(mounts / name, error)) {
      return mounts / name;
    }
  }
  return mounts / "cpu";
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
  // Unsigned, because a date centuries away wraps around.
  const std::uint64_t nanoseconds =
      static_cast<std::uint64_t>(status.st_mtim.tv_sec) * std::nano::den + status.st_mtim.tv_nsec;
  return {static_cast<std::uint64_t>(status.st_size), static_cast<std::int64_t>(nanoseconds)};
}

std::size_t File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  const Uncancellable scope;
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = pread(static_cast<int>(handle_), &bytes[done], bytes.size() - done,
                                static_cast<off_t>(offset + done));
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

std::string real_path(const std::string& path) { return fs::canonical(path); }

const char* const kOpenBlasName = "libopenblas.so.0";

void* load_library(const std::string& name) {
  const Uncancellable scope;  // for the library's initialisers
  return dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
}

void unload_library(void* library) noexcept {
  const Uncancellable scope;
  dlclose(library);
}

void* find_symbol(void* library, const char* name) noexcept { return dlsym(library, name); }

void* find_import(void* library, const char* name) noexcept {
  // The dynamic linker prefers the program's symbols to those of the library's dependencies.
  void* programs = dlsym(dlopen(nullptr, RTLD_LAZY), name);
  return programs != nullptr ? programs : dlsym(library, name);
}

std::string trusted_variable(const char* name) {
  const char* text = secure_getenv(name);
  return text == nullptr ? "" : text;
}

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

std::size_t cache_bytes(int level) noexcept {
  return std::max(sysconf(level == 1 ? _SC_LEVEL1_DCACHE_SIZE : _SC_LEVEL2_CACHE_SIZE), 0L);
}

int cpu_count() noexcept {
  cpu_set_t allowed;
  // That fails on a machine with more CPUs than the set holds.
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

std::optional<double> cpu_quota(const std::string& root) {
  const Uncancellable scope;
  std::optional<double> least;
  std::ifstream memberships(fs::path(root) / "proc/self/cgroup");
  std::string number;
  std::string controllers;  // empty in version 2
  std::string path;
  while (std::getline(memberships, number, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, path)) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    const fs::path mount = mount_of(controllers, fs::path(root) / "sys/fs/cgroup");
    // Every ancestor limits us too. In a container, the top one is often the only one visible.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_of(mount / group); quota && (!least || *quota < *least)) {
        least = quota;
      }
      if (group.empty()) {
        break;
      }
    }
  }
  return least;
}

int current_cpu() noexcept { return sched_getcpu(); }

void leave_cpu() noexcept {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return;
  }
  cpu_set_t others = allowed;
  CPU_CLR(sched_getcpu(), &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0) {
    sched_setaffinity(0, sizeof allowed, &allowed);
  }
}

// The library is linked with -z nodelete, so it stays loaded in any case.
bool start_thread(void (*run)()) noexcept {
  // A thread inherits the mask of the one that starts it. Faults must still reach their handlers,
  // and a profiler's ticks the threads that spend the time.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) {
    sigdelset(&blocked, own);
  }
  const auto enter = [](void* function) -> void* {
    pthread_setname_np(pthread_self(), "lanemath");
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

void sleep_on(const Word& word, std::uint32_t value,
              std::optional<std::chrono::nanoseconds> timeout) noexcept {
  const auto nanoseconds = timeout ? timeout->count() : 0;
  const timespec span{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout ? &span : nullptr);
}

void wake_all(const Word& word) noexcept { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX); }

bool call_in_forked_child(void (*handler)()) noexcept {
  return pthread_atfork(nullptr, nullptr, handler) == 0;
}

}  // namespace lanemath::os
