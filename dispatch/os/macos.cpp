// What macOS does not share with Linux in posix.cpp.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "dispatch/os/macos_sysctl.h"
#include "dispatch/os/os.h"
#include "dispatch/os/posix.h"

namespace lanemath::os {

timespec time_modified(const struct stat& status) noexcept { return status.st_mtimespec; }

void name_this_thread(const char* name) noexcept { pthread_setname_np(name); }

bool stay_loaded() noexcept {
  Dl_info self{};
  return dladdr(reinterpret_cast<void*>(&stay_loaded), &self) != 0 &&
         dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) != nullptr;
}

const char* const kOpenBlasName = "libopenblas.0.dylib";

// A library's imports are bound to its own dependencies, whatever the program has.
void* find_import(void* library, const char* name) noexcept { return dlsym(library, name); }

std::string trusted_variable(const char* name) {
  const char* text = issetugid() == 0 ? std::getenv(name) : nullptr;
  return text == nullptr ? "" : text;
}

// Level 0 is the fastest kind of core, and on Intel the only one. Apple's cores share their L2.
std::size_t cache_bytes(int level) noexcept {
  if (level == 1) {
    return system_number("hw.perflevel0.l1dcachesize");
  }
  const std::uint64_t sharers =
      system_number("hw.perflevel0.cpusperl2") * system_number("hw.perflevel0.physicalcpu") /
      std::max<std::uint64_t>(system_number("hw.perflevel0.logicalcpu"), 1);
  return system_number("hw.perflevel0.l2cachesize") / std::max<std::uint64_t>(sharers, 1);
}

// A team shares its work evenly, so an efficiency core would hold the others up.
int cpu_count() noexcept {
  const auto fastest = static_cast<int>(system_number("hw.perflevel0.logicalcpu"));
  return fastest > 0 ? fastest : static_cast<int>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
}

std::optional<double> cpu_quota(const std::string& /*root*/) { return std::nullopt; }

int current_cpu() noexcept {
  std::size_t cpu = 0;
  return pthread_cpu_number_np(&cpu) == 0 ? static_cast<int>(cpu) : -1;
}

// macOS lets no thread choose its CPU.
void leave_cpu() noexcept {}

}  // namespace lanemath::os
