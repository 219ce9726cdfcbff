// What macOS says of the machine. It is apart from os.h, because the resolver has to do without the
// C++ runtime.
#pragma once

#include <sys/sysctl.h>

#include <cstddef>
#include <cstdint>

namespace lanemath::os {

// 0 if this Mac has no such name.
inline std::uint64_t system_number(const char* name) noexcept {
  std::uint64_t number = 0;  // some have 32 bits, and every Mac is little-endian
  std::size_t size = sizeof number;
  return sysctlbyname(name, &number, &size, nullptr, 0) == 0 ? number : 0;
}

}  // namespace lanemath::os
