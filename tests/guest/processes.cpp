#include <dlfcn.h>
#include <lanemath/lanemath.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/guest/workloads.h"
#include "tests/support/checkpoint.h"
#include "tests/support/graph_run.h"
#include "tests/support/precisions.h"
#include "tests/support/sample_graphs.h"
#include "tests/support/threads.h"
#include "tests/support/values.h"

using namespace lanemath::test;

namespace {

// A child that hangs is ended by its alarm, and so fails.
template <class Check>
bool holds_in_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

int hosts_value = 0;
#pragma omp threadprivate(hosts_value)

}  // namespace

TEST_CASE("after threaded calls, a parent, its child and its grandchild all go on", "[fork]") {
  serial_outputs();
  const ScopedThreads threads(3);
  REQUIRE(all_match_serial());
  CHECK(holds_in_child([] {
    return all_match_serial() && threads_in_process() > 1 && holds_in_child(all_match_serial);
  }));
  CHECK(all_match_serial());
}

TEST_CASE("a graph starts no more threads than its own limit", "[fork]") {
  constexpr int kGraphsLimit = 2;
  const ScopedThreads threads(3 * kGraphsLimit);
  for (const SampleGraph& sample : sample_graphs(160)) {
    for (const lanemath_precision precision : kPrecisions) {
      lanemath_graph_options options{};
      options.precision = precision;
      options.threads = kGraphsLimit;
      const Plan plan = make_plan(load_graph(sample.model, options), sample.inputs);
      CAPTURE(sample.name, precision);
      CHECK(holds_in_child([&] {
        const int before = threads_in_process();
        run_plan(plan, sample.inputs);
        return threads_in_process() - before <= kGraphsLimit;
      }));
    }
  }
}

TEST_CASE("a child goes on after the host's own parallel region", "[fork]") {
  serial_outputs();
  const ScopedThreads threads(2);
  int members = 0;
#pragma omp parallel num_threads(2) reduction(+ : members)
  ++members;
  REQUIRE(members == 2);
  CHECK(holds_in_child(all_match_serial));
}

TEST_CASE("the host's threadprivate values survive calls and a fork", "[fork]") {
  serial_outputs();
  const ScopedThreads threads(3);
#pragma omp parallel num_threads(2)
  hosts_value = 10 + omp_get_thread_num();

  CHECK(all_match_serial());
  CHECK(holds_in_child([] { return true; }));
  int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += hosts_value;
  CHECK(sum == 21);
}

TEST_CASE("a signal that the host blocks later is not taken by a worker", "[fork]") {
  serial_outputs();
  const ScopedThreads threads(3);
  CHECK(holds_in_child([] {
    const bool has_workers = all_match_serial() && threads_in_process() > 1;
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, nullptr);
    kill(getpid(), SIGUSR1);  // which ends the process if any thread takes it
    int taken = 0;
    return has_workers && sigwait(&wanted, &taken) == 0;
  }));
}

TEST_CASE("a thread that is cancelled finishes its calls first", "[fork]") {
  serial_outputs();
  static const auto path =
      std::filesystem::temp_directory_path() / ("lanemath-cancel-" + std::to_string(getpid()));
  std::ofstream(path) << to_safetensors({{"w", {{1}, {7}}}});

  // These read the file, the container's quota, and perhaps OpenBLAS, and they start threads.
  const auto call_while_cancelled = [](void* finished) -> void* {
    pthread_cancel(pthread_self());
    lanemath_weights* weights = nullptr;
    float value = 0;
    lanemath_weights_open(path.c_str(), &weights);
    lanemath_weights_read(weights, "w", &value, 1);
    lanemath_weights_destroy(weights);
    lanemath_set_num_threads(0);
    lanemath_set_num_threads(lanemath_get_num_threads() == 1 ? 2 : 3);
    lanemath_openblas();
    const bool right = all_match_serial() && value == 7;
    int state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    *static_cast<bool*>(finished) = right && state == PTHREAD_CANCEL_ENABLE;
    return nullptr;
  };
  CHECK(holds_in_child([&] {
    bool finished = false;
    pthread_t thread{};
    return pthread_create(&thread, nullptr, call_while_cancelled, &finished) == 0 &&
           pthread_join(thread, nullptr) == 0 && finished;
  }));
  std::filesystem::remove(path);
}

// The members take turns on one core, which loses time in every step, so the team soon disbands.
TEST_CASE("long calls keep their bits when the team is short of cores", "[long]") {
  for (const Workload& workload : {rnn_workload(4, 3000, LANEMATH_PRECISION_F32),
                                   rnn_workload(3, 3000, LANEMATH_PRECISION_INT8),
                                   sru_workload(6000, 1, 256, LANEMATH_PRECISION_F32)}) {
    const ScopedThreads serial(1);
    const auto expected = workload.run();
    CAPTURE(workload.name);
    CHECK(holds_in_child([&] {
      cpu_set_t one{};
      CPU_SET(sched_getcpu(), &one);
      sched_setaffinity(0, sizeof one, &one);
      unsetenv("LANEMATH_THREAD_POLICY");
      lanemath_set_num_threads(2);
      return same_bits(workload.run(), expected) && threads_in_process() > 1;
    }));
  }
}

// A sanitizer's allocator may be locked at the moment of the fork.
#ifndef LANEMATH_SANITIZED
TEST_CASE("a child goes on although another thread was in a call", "[fork]") {
  serial_outputs();
  const ScopedThreads threads(2);
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      all_match_serial();
    }
  });
  for (int round = 0; round < 5; ++round) {
    CHECK(holds_in_child(all_match_serial));
  }
}
#endif

TEST_CASE("OpenBLAS's route survives a fork, and its settings stay", "[openblas]") {
  if (lanemath_openblas() == nullptr) {
    std::puts("skipped: no usable OpenBLAS is installed");
    return;
  }
  void* openblas = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NOLOAD);
  REQUIRE(openblas != nullptr);
  const auto blas_threads =
      reinterpret_cast<int (*)()>(dlsym(openblas, "openblas_get_num_threads"));
  const int blas_before = blas_threads();
  const int openmp_before = omp_get_max_threads();

  const ScopedThreads threads(2);
  const Workload product = dot_workload(1024);
  const auto first = product.run();
  REQUIRE(!first.empty());
  const auto gives_the_same = [&] { return same_bits(product.run(), first); };
  CHECK(holds_in_child(gives_the_same));
  CHECK(gives_the_same());
  CHECK(blas_threads() == blas_before);
  CHECK(omp_get_max_threads() == openmp_before);
}
