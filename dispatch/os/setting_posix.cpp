#include <cstdlib>
#include <cstring>

#include "dispatch/os/os.h"

namespace lanemath::os {

Setting setting(const char* name) noexcept {
  Setting value{};
  if (const char* text = std::getenv(name)) {
    std::strncpy(value.data(), text, value.size() - 1);
  }
  return value;
}

}  // namespace lanemath::os
