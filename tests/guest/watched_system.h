// Wraps a few functions of the C and C++ runtimes for the whole process, to count calls to them.
#pragma once

namespace lanemath::test {

struct SystemUse {
  int locks;  // of mutexes, and of the guards of static variables
  int threads_started;
  int limits_asked;

  SystemUse operator-(SystemUse other) const {
    return {locks - other.locks, threads_started - other.threads_started,
            limits_asked - other.limits_asked};
  }
};

// Since the process began.
SystemUse system_use();

}  // namespace lanemath::test
