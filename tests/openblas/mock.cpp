// Stands in for OpenBLAS. The environment says what it claims to be. In place of a product it
// writes a mark in the first element of its block, which shows that it was called, and how.
#include "tests/openblas/mock.h"

#include <omp.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace {

const char* setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

std::atomic<int> callers = 0;

template <class T>
void mark(T* c) {
  const bool is_crowded = ++callers > 2;
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  *c = is_crowded || omp_get_max_threads() != 1 ? kMisusedMark : kMockMark;
  --callers;
}

}  // namespace

extern "C" {

const char* openblas_get_config() { return setting("MOCK_CONFIG", "Mock MAX_THREADS=2"); }
const char* openblas_get_corename() {
  // A test holds the loading up through this socket: it is told, and then answers.
  if (const char* gate = std::getenv("MOCK_GATE")) {
    const int socket = static_cast<int>(std::strtol(gate, nullptr, 10));
    char byte = 0;
    if (write(socket, &byte, 1) != 1 || read(socket, &byte, 1) != 1) {
      std::abort();
    }
  }
  return setting("MOCK_CORE", "HASWELL");
}

int openblas_get_parallel() { return *setting("MOCK_FLAVOUR", "2") - '0'; }

void cblas_sgemm(int, int, int, int, int, int, float, const float*, int, const float*, int, float,
                 float* c, int) {
  mark(c);
}

void cblas_dgemm(int, int, int, int, int, int, double, const double*, int, const double*, int,
                 double, double* c, int) {
  mark(c);
}
}
