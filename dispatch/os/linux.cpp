// What Linux does not share with macOS in posix.cpp.
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "dispatch/os/os.h"
#include "dispatch/os/posix.h"

namespace lanemath::os {
namespace {

namespace fs = std::filesystem;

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

timespec time_modified(const struct stat& status) noexcept { return status.st_mtim; }

void name_this_thread(const char* name) noexcept { pthread_setname_np(pthread_self(), name); }

// The library is linked with -z nodelete.
bool stay_loaded() noexcept { return true; }

const char* const kOpenBlasName = "libopenblas.so.0";

void* find_import(void* library, const char* name) noexcept {
  // The dynamic linker prefers the program's symbols to those of the library's dependencies.
  void* programs = dlsym(dlopen(nullptr, RTLD_LAZY), name);
  return programs != nullptr ? programs : dlsym(library, name);
}

std::string trusted_variable(const char* name) {
  const char* text = secure_getenv(name);
  return text == nullptr ? "" : text;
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

}  // namespace lanemath::os
