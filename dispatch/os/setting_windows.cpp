#include <windows.h>

#include "dispatch/os/os.h"

namespace lanemath::os {

// Not getenv: that reads msvcrt.dll's copy, which misses what Python and .NET have set since.
Setting setting(const char* name) noexcept {
  Setting value{};
  const DWORD length = GetEnvironmentVariableA(name, value.data(), value.size());
  return length < value.size() ? value : Setting{};
}

}  // namespace lanemath::os
