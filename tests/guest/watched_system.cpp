#include "tests/guest/watched_system.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>

#include <atomic>

namespace {

std::atomic<int> locks = 0;
std::atomic<int> threads_started = 0;
std::atomic<int> limits_asked = 0;

// Not kept in a static variable, whose guard is among the wrapped functions.
template <class Function>
Function* original(Function* /*wrapper*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
extern "C" {

int pthread_mutex_lock(pthread_mutex_t* mutex) {
  ++locks;
  return original(pthread_mutex_lock, __func__)(mutex);
}

int __cxxabiv1::__cxa_guard_acquire(__guard* guard) {
  ++locks;
  return original(__cxa_guard_acquire, __func__)(guard);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                   void* argument) {
  ++threads_started;
  return original(pthread_create, __func__)(thread, attributes, run, argument);
}

int getrlimit(__rlimit_resource_t resource, rlimit* limit) {
  ++limits_asked;
  return original(getrlimit, __func__)(resource, limit);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

lanemath::test::SystemUse lanemath::test::system_use() {
  return {locks, threads_started, limits_asked};
}
