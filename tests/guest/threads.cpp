#include "tests/support/threads.h"

#include <lanemath/tensor.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cfenv>
#include <cstdlib>
#include <latch>
#include <mutex>
#include <thread>

#include "dispatch/runtime/float_mode.h"
#include "tests/guest/workloads.h"
#include "tests/support/values.h"

using lanemath::FloatControls;
using namespace lanemath::test;

namespace {

unsigned float_controls() {
  constexpr unsigned kExceptionFlags = 0x3F;  // which x86 keeps in the same register
  return FloatControls::read() & ~kExceptionFlags;
}

int default_thread_count() {
  lanemath_set_num_threads(0);
  return lanemath_get_num_threads();
}

bool holds_on_small_stack(bool (*check)()) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  REQUIRE(pthread_attr_setstacksize(&small, 128 << 10) == 0);
  const auto run = [](void* function) {
    return reinterpret_cast<bool (*)()>(function)() ? function : nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &small, run, reinterpret_cast<void*>(check)) == 0);
  pthread_attr_destroy(&small);
  void* result = nullptr;
  pthread_join(thread, &result);
  return result != nullptr;
}

}  // namespace

TEST_CASE("results have the same bits at any thread count") {
  const auto& serial = serial_outputs();
  for (const int count : {2, 3, 7}) {
    const ScopedThreads threads(count);
    for (std::size_t i = 0; i < serial.size(); ++i) {
      CAPTURE(count, workloads()[i].name);
      CHECK(same_bits(workloads()[i].run(), serial[i]));
    }
  }
}

TEST_CASE("workers compute in the caller's mode, and the mode stays as it was") {
  const auto& nearest = serial_outputs();
  const unsigned usual = float_controls();
  std::fesetround(FE_UPWARD);
  const unsigned upward = float_controls();
  std::fesetround(FE_TOWARDZERO);
  const unsigned truncating_and_flushing = float_controls() | FloatControls::kFlushing;
  std::fesetround(FE_TONEAREST);
  for (const unsigned mode : {upward, truncating_and_flushing, usual}) {
    for (std::size_t i = 0; i < nearest.size(); ++i) {
      const auto run_on = [&](int count) {
        const ScopedThreads threads(count);
        return workloads()[i].run();
      };
      FloatControls::write(mode);
      const auto serial = run_on(1);
      const auto threaded = run_on(3);
      const unsigned afterwards = float_controls();
      FloatControls::write(usual);

      CAPTURE(mode, workloads()[i].name);
      CHECK(afterwards == mode);
      CHECK(same_bits(threaded, serial));
      // The others round to nearest in any mode.
      if (workloads()[i].name == "dot" || workloads()[i].name == "Adam") {
        CHECK(same_bits(serial, nearest[i]) == (mode == usual));
      }
    }
  }
}

TEST_CASE("64 callers get the serial results, without a team each") {
  constexpr int kCallers = 64;
  constexpr int kTeam = 4;
  serial_outputs();
  const ScopedThreads threads(kTeam);
  const int before = threads_in_process();

  std::atomic<int> right = 0;
  std::latch finished(kCallers);
  std::latch counted(1);
  std::mutex turn;
  std::vector<std::jthread> callers(kCallers);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      right += all_match_serial() ? 1 : 0;
      {
        // One by one as well, so that each has its chance to lead a team.
        const std::scoped_lock mine(turn);
        right += same_bits(workloads()[0].run(), serial_outputs()[0]) ? 1 : 0;
      }
      finished.count_down();
      counted.wait();
    });
  }
  finished.wait();
  const int workers = threads_in_process() - before - kCallers;
  counted.count_down();

  CHECK(right == 2 * kCallers);
  CHECK(workers <= kTeam);
}

TEST_CASE("calls work inside the host's parallel region, and leave its settings alone") {
  serial_outputs();
  const ScopedThreads threads(3);
  const int usual = omp_get_max_threads();
  const int levels = omp_get_max_active_levels();
  omp_set_num_threads(5);

  int right = 0;
  const unsigned mode = float_controls();
  // The members make different numbers of calls, so a barrier that bound to this region would hang.
#pragma omp parallel num_threads(2) reduction(+ : right)
  for (int call = 0; call <= omp_get_thread_num(); ++call) {
    FloatControls::write(mode);  // a worker has the mode of whichever test started it
    right += all_match_serial() ? 1 : 0;
  }
  CHECK(right == 3);
  CHECK(all_match_serial());
  CHECK(omp_get_max_threads() == 5);
  CHECK(omp_get_max_active_levels() == levels);
  CHECK(omp_get_dynamic() == 0);
  omp_set_num_threads(usual);
}

TEST_CASE("calls work on a 128 KB stack") {
  serial_outputs();
  for (const int count : {1, 3}) {
    const ScopedThreads threads(count);
    CHECK(holds_on_small_stack(all_match_serial));
  }
}

TEST_CASE("1,024 threads start from a 128 KB stack", "[huge]") {
  const ScopedThreads threads(1024);
  CHECK(holds_on_small_stack([] {
    constexpr int64_t kShape[] = {1024, 1 << 16};
    std::vector<float> values(kShape[0] * kShape[1]);
    const lanemath_tensor x{values.data(), LANEMATH_FLOAT32, 2, kShape, nullptr};
    return lanemath_softmax(&x, LANEMATH_ALL_AXES, &x) == LANEMATH_OK &&
           values.back() == 0x1p-26F && lanemath_softmax(&x, 1, &x) == LANEMATH_OK &&
           values.back() == 0x1p-16F;
  }));
  if (threads_in_process() < 1024) {
    WARN("skipped in part: this process has room for only " << threads_in_process() << " threads");
  }
}

TEST_CASE("the default thread count respects OMP_NUM_THREADS and the affinity mask") {
  unsetenv("OMP_NUM_THREADS");
  const int usual = default_thread_count();
  if (usual == 1) {
    WARN("skipped: the default is already 1");
    return;
  }
  for (const auto& [text, expected] : {std::pair{"1", 1},
                                       {"1,4", 1},
                                       {"2", 2},
                                       {"100000", usual},
                                       {"many", usual},
                                       {"0", usual}}) {
    setenv("OMP_NUM_THREADS", text, 1);
    CHECK(default_thread_count() == expected);
  }
  unsetenv("OMP_NUM_THREADS");

  cpu_set_t all;
  sched_getaffinity(0, sizeof all, &all);
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
#ifndef KMP_VERSION_MAJOR  // LLVM's OpenMP reads the mask only when it starts
  CHECK(default_thread_count() == 1);
#endif
  sched_setaffinity(0, sizeof all, &all);
  CHECK(default_thread_count() == usual);
}
