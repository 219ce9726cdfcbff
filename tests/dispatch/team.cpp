#include "dispatch/runtime/team.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include "dispatch/runtime/team_policy.h"
#include "dispatch/runtime/thread_count.h"
#include "dispatch/runtime/workers.h"
#include "tests/support/catch.h"

using namespace lanemath;
using namespace std::chrono_literals;

namespace {

constexpr double kLongEnoughForAnyTeam = 1e5;

// Plays calls to a policy on a clock of its own.
struct Simulation {
  TeamPolicy policy;
  Clock::time_point now = Clock::time_point() + 1h;
  std::size_t cores = 2;

  // A team shares the work evenly, and then stalls for so long. Returns its size.
  std::size_t call(Duration work, Duration stall = {}) {
    const std::size_t size = std::min(policy.begin_call(now, work), cores);
    const Duration taken = size == 1 ? work : work / static_cast<int>(size) + stall;
    now += taken;
    if (size > 1) {
      policy.record_saving(now, work - taken, size);
    }
    policy.end_call(now, size);
    return size;
  }

  // How long it takes before a call gets every core.
  Duration time_to_full_team() {
    const Clock::time_point start = now;
    while (call(100us) < cores && now - start < 1min) {
    }
    return now - start;
  }
};

}  // namespace

TEST_CASE("short calls get a team in a burst, and not when they come with gaps") {
  Simulation simulation;
  for (int frame = 0; frame < 100; ++frame) {
    for (int layer = 0; layer < 5; ++layer) {
      REQUIRE(simulation.call(140us) == 1);
    }
    simulation.now += 10ms;
  }
  CHECK(simulation.time_to_full_team() < 3ms);
  for (int call = 0; call < 1000; ++call) {
    simulation.now += 15us;
    REQUIRE(simulation.call(20us) == 2);
  }
  simulation.now += 10ms;
  CHECK(simulation.call(140us) == 1);
}

TEST_CASE("a long call gets a team after a pause, and its workers need not linger") {
  Simulation simulation;
  for (int frame = 0; frame < 10; ++frame) {
    CHECK(simulation.call(4ms) == 2);
    simulation.now += 8ms;
  }
  simulation.policy.begin_call(simulation.now, 4ms);
  CHECK_FALSE(simulation.policy.is_in_burst());
}

TEST_CASE("an interrupt costs no team, and a rare stall only a short rest") {
  Simulation simulation;
  simulation.time_to_full_team();
  for (int round = 0; round < 10; ++round) {
    for (int call = 0; call < 1000; ++call) {
      REQUIRE(simulation.call(100us, call % 50 == 0 ? 300us : 0us) == 2);
    }
    simulation.call(100us, 4ms);
    const Duration rest = simulation.time_to_full_team();
    CHECK((rest > 1ms && rest < 15ms));
  }
}

TEST_CASE("teams that keep losing cost a few percent, and come back when the cores do") {
  for (const std::size_t cores : {2, 64}) {
    for (const Duration work : {Duration(140us), Duration(50ms)}) {
      Simulation simulation;
      simulation.cores = cores;
      const Clock::time_point start = simulation.now;
      const auto calls = 100s / work;
      for (int call = 0; call < calls; ++call) {
        simulation.call(work, work + 4ms);
      }
      CAPTURE(cores, work.count());
      CHECK(simulation.now - start < 107s);
      CHECK(simulation.time_to_full_team() < 5s);
    }
  }
}

TEST_CASE("no member passes a wait before all have reached it, whether they spin or sleep") {
  set_thread_limit(5);
  // The sizes make the pool grow, and use part of it.
  for (const std::size_t size : {2, 3, 2, 5, 4}) {
    std::array<std::atomic<int>, 5> reached{};
    std::atomic<int> wrong = 0;
    Team(kLongEnoughForAnyTeam).run(size, [&](Member member) {
      wrong += member.count == size ? 0 : 1;
      for (int step = 1; step <= 40; ++step) {
        if (step % 8 == static_cast<int>(member.index)) {
          std::this_thread::sleep_for(300us);
        }
        reached[member.index] = step;
        member.wait_for_team();
        for (std::size_t other = 0; other < size; ++other) {
          wrong += reached[other] == step || reached[other] == step + 1 ? 0 : 1;
        }
      }
    });
    CHECK(wrong == 0);
    CHECK(reached[size - 1] == 40);
  }
  set_thread_limit(0);
}

TEST_CASE("workers that miss the roll call are left out, and the rest are numbered in order") {
  constexpr std::size_t kSize = 4;
  REQUIRE(workers::hire(kSize, 1min) == kSize);
  const auto sign = [](const void* context, Member member) {
    member.wait_for_team();
    **static_cast<std::atomic<unsigned>* const*>(context) += 1U << member.index;
  };
  std::size_t smallest = kSize;
  for (int round = 0; round < 300; ++round) {
    std::atomic<unsigned> signatures = 0;
    std::atomic<unsigned>* const sheet = &signatures;
    const workers::Waits waits{
        .patience = round % 30 * 2us, .spin = {}, .linger = {}, .most_loss = {}};
    const std::size_t members = workers::run(kSize, {sign, &sheet}, waits).members;
    REQUIRE(signatures == (1U << members) - 1);
    smallest = std::min(smallest, members);
  }
  CHECK(smallest < kSize);
}

TEST_CASE("every block is taken once, and the others help a member that is held up") {
  constexpr std::size_t kSize = 3;
  constexpr std::size_t kItems = 103;
  constexpr int kRounds = 4;
  struct Tally {
    std::array<std::atomic<int>, kItems> visits{};
    std::array<std::atomic<std::size_t>, kSize> blocks{};
    std::atomic<bool> is_held_up = false;
  } tally;
  const auto take = [](const void* context, Member member) {
    Tally& sheet = **static_cast<Tally* const*>(context);
    for (int round = 0; round < kRounds; ++round) {
      member.share_blocks(kItems, 2, 5, round % 2 == 1, [&](Range block) {
        if (round == 0) {
          if (member.index == 1) {
            sheet.is_held_up = true;
          }
          while (!sheet.is_held_up) {
            std::this_thread::yield();
          }
          std::this_thread::sleep_for(member.index == 1 ? 300ms : 0ms);
          ++sheet.blocks[member.index];
        }
        for (std::size_t item = block.begin; item < block.end; ++item) {
          ++sheet.visits[item];
        }
      });
      member.wait_for_team();
    }
  };
  REQUIRE(workers::hire(kSize, 1min) == kSize);
  Tally* const sheet = &tally;
  const workers::Waits waits{.patience = 1min, .spin = {}, .linger = {}, .most_loss = 1min};
  REQUIRE(workers::run(kSize, {take, &sheet}, waits).members == kSize);
  CHECK(std::ranges::all_of(tally.visits, [](const auto& visits) { return visits == kRounds; }));
  CHECK(tally.blocks[1] < kItems / kSize / 5);
}

TEST_CASE("a team disbands where it may, once it has lost more than it is allowed") {
  REQUIRE(workers::hire(3, 1min) == 3);
  using Counts = std::array<std::size_t, 3>;
  const auto stall = [](const void* context, Member member) {
    if (member.index == 2) {
      std::this_thread::sleep_for(200ms);
    }
    member.wait_for_team();
    member.wait_or_disband();
    member.wait_or_disband();
    (**static_cast<Counts* const*>(context))[member.index] = member.count;
  };
  for (const Duration most_loss : {Duration(1ms), Duration(1min)}) {
    Counts counts{};
    Counts* const sheet = &counts;
    const workers::Waits waits{.patience = 1min, .spin = {}, .linger = {}, .most_loss = most_loss};
    CHECK(workers::run(3, {stall, &sheet}, waits).saved < 0ms);
    CHECK(counts == (most_loss == 1ms ? Counts{1, 0, 0} : Counts{3, 3, 3}));
  }
}

TEST_CASE("a caller works alone while another has the team") {
  set_thread_limit(2);
  {
    const Team first(kLongEnoughForAnyTeam);
    CHECK(first.size() == 2);
    CHECK(Team(kLongEnoughForAnyTeam).size() == 1);
  }
  CHECK(Team(kLongEnoughForAnyTeam).size() == 2);
  CHECK(Team(0).size() == 1);
  set_thread_limit(0);
}
