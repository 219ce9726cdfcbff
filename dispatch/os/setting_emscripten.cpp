#include "dispatch/os/os.h"

namespace lanemath::os {

// A page has no environment.
Setting setting(const char* /*name*/) noexcept { return {}; }

}  // namespace lanemath::os
