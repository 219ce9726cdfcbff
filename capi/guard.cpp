#include "capi/guard.h"

#include <cstdio>
#include <exception>
#include <new>

#include "dispatch/runtime/error.h"

namespace lanemath {
namespace {

static_assert(static_cast<int>(Failure::invalid_argument) == LANEMATH_INVALID_ARGUMENT &&
              static_cast<int>(Failure::bad_file) == LANEMATH_BAD_FILE);

// Of a fixed size, so that reporting a failed allocation needs none.
thread_local char error_text[2048];

lanemath_status record(lanemath_status status, const char* function, const char* cause) {
  (void)std::snprintf(error_text, sizeof error_text, "%s: %s", function, cause);
  return status;
}

}  // namespace

const char* last_error() noexcept { return error_text; }

lanemath_status record_exception(const char* function) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(static_cast<lanemath_status>(error.failure()), function, error.what());
  } catch (const std::bad_alloc&) {
    return record(LANEMATH_OUT_OF_MEMORY, function, "out of memory");
  } catch (const std::exception& error) {
    return record(LANEMATH_INTERNAL_ERROR, function, error.what());
  }
}

}  // namespace lanemath
