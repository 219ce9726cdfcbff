#define CATCH_CONFIG_RUNNER

#include <lanemath/core.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "tests/support/catch.h"

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  const char* wanted = std::getenv("LANEMATH_ISA");
  if (wanted != nullptr && !std::string_view(wanted).starts_with(lanemath_isa())) {
    std::printf("skipped: this CPU cannot run %s\n", wanted);
    return kSkipped;
  }
  const char* extension = std::getenv("LANEMATH_TEST_EXTENSION");
  if (extension != nullptr && std::strstr(lanemath_isa_extensions(), extension) == nullptr) {
    std::printf("skipped: this CPU lacks %s\n", extension);
    return kSkipped;
  }
  // Left to itself the library keeps a lone short call on one thread, and the tests of threaded
  // code would run none. A policy that is already named stays.
  static char fixed_teams[] = "LANEMATH_THREAD_POLICY=fixed";
  if (std::getenv("LANEMATH_THREAD_POLICY") == nullptr) {
    putenv(fixed_teams);
    lanemath_set_num_threads(0);  // which reads it
  }
  // Catch2 returns the number of failures, which could be mistaken for a skip.
  return Catch::Session().run(argc, argv) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
