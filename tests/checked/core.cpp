#include <lanemath/core.h>

#include <set>
#include <string>
#include <thread>

#include "tests/support/catch.h"
#include "tests/support/threads.h"

using namespace lanemath::test;

TEST_CASE("the thread count can be set, and restored to its default", "[core]") {
  const int initial = lanemath_get_num_threads();
  REQUIRE(initial >= 1);
  {
    const ScopedThreads threads(7);
    CHECK(lanemath_get_num_threads() == 7);
    CHECK(lanemath_set_num_threads(-1) == LANEMATH_INVALID_ARGUMENT);
    CHECK(lanemath_set_num_threads(1025) == LANEMATH_INVALID_ARGUMENT);
    CHECK(lanemath_get_num_threads() == 7);
  }
  CHECK(lanemath_get_num_threads() == initial);
}

TEST_CASE("the extensions in use belong to the level", "[core]") {
  const std::set<std::string> possible{"baseline:",
                                       "sse4:",
                                       "avx2:",
                                       "avx2:avxvnni",
                                       "avx512:",
                                       "avx512:avx512vnni",
                                       "avx512:avx512bf16",
                                       "avx512:avx512vnni avx512bf16",
                                       "neon:",
                                       "neon:dotprod",
                                       "neon:bf16",
                                       "neon:dotprod bf16"};
  const std::string in_use = std::string(lanemath_isa()) + ":" + lanemath_isa_extensions();
  CAPTURE(in_use);
  CHECK(possible.contains(in_use));
}

TEST_CASE("each thread has its own error text", "[core]") {
  REQUIRE(lanemath_set_num_threads(-3) == LANEMATH_INVALID_ARGUMENT);
  std::string elsewhere = "unset";
  std::thread([&] { elsewhere = lanemath_last_error(); }).join();
  CHECK(elsewhere.empty());
  CHECK(std::string(lanemath_last_error()) ==
        "lanemath_set_num_threads: count is -3; expected 0 to 1024");
}
