#include <dlfcn.h>
#include <lanemath/tensor.h>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "tests/guest/workloads.h"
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

TEST_CASE("a child goes on after the host's own parallel region", "[fork]") {
  serial_outputs();
  const ScopedThreads threads(2);
  int members = 0;
#pragma omp parallel num_threads(2) reduction(+ : members)
  ++members;
  REQUIRE(members == 2);
  CHECK(holds_in_child(all_match_serial));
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
