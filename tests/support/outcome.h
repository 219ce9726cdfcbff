// A call's status together with its error text, so that one assertion checks both.
#pragma once

#include <lanemath/core.h>

#include <stdexcept>
#include <string>

#include "tests/support/catch.h"

namespace lanemath::test {

// Fails the test with the library's own explanation.
inline void must_succeed(lanemath_status status) {
  if (status != LANEMATH_OK) {
    throw std::runtime_error(lanemath_last_error());
  }
}

// The call must have ended with the status `wanted`, and an error text that contains `cause`.
inline void check_refusal(lanemath_status status, const std::string& cause,
                          lanemath_status wanted = LANEMATH_INVALID_ARGUMENT) {
  const std::string error = status == LANEMATH_OK ? "" : lanemath_last_error();
  CHECK_THAT(error, Contains(cause));
  CAPTURE(error);
  CHECK(status == wanted);
}

}  // namespace lanemath::test
