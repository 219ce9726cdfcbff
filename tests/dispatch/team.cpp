#include "dispatch/runtime/team.h"

#include <array>
#include <latch>
#include <thread>

#include "dispatch/runtime/thread_count.h"
#include "tests/support/catch.h"

using namespace lanemath;

TEST_CASE("a caller that cannot keep its threads starts none for a short call") {
  constexpr double kStreamingStep = 50;
  constexpr double kLongCall = 1e5;
  set_thread_limit(4);
  {
    std::latch done(1);
    std::array<std::size_t, 3> worth_to_keeper{};
    std::array<std::latch, 3> led{std::latch(1), std::latch(1), std::latch(1)};
    std::array<std::jthread, 3> keepers;
    for (std::size_t i = 0; i < keepers.size(); ++i) {
      CHECK(threads_worth(kStreamingStep) == 4);
      keepers[i] = std::jthread([&, i] {
        in_parallel(2, [](Member /*member*/) {});
        worth_to_keeper[i] = threads_worth(kStreamingStep);
        led[i].count_down();
        done.wait();
      });
      led[i].wait();
      CHECK(worth_to_keeper[i] == 4);
    }
    CHECK(threads_worth(kStreamingStep) == 1);
    CHECK(threads_worth(kLongCall) == 4);
    done.count_down();
  }
  CHECK(threads_worth(kStreamingStep) == 4);
  set_thread_limit(0);
}
