// The boundary of an export that can fail: no exception passes it.
#pragma once

#include <lanemath/core.h>

namespace lanemath {

const char* last_error() noexcept;

// Call in a catch block: records the exception as this thread's last error, and gives its status.
lanemath_status record_exception(const char* function) noexcept;

template <class Body>
lanemath_status guarded(const char* function, const Body& body) noexcept {
  try {
    body();
    return LANEMATH_OK;
  } catch (...) {
    return record_exception(function);
  }
}

}  // namespace lanemath
