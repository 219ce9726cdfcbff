// What posix.cpp, which Linux and macOS share, has in common with each one's own file.
#pragma once

#include <pthread.h>
#include <sys/stat.h>

#include <ctime>

namespace lanemath::os {

// Cancelling a thread unwinds its stack, which would abort the process at our C boundary. The
// request stays pending, for the host's own next cancellation point.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved_); }
  ~Uncancellable() { pthread_setcancelstate(saved_, nullptr); }
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;

 private:
  int saved_ = PTHREAD_CANCEL_ENABLE;
};

// Each system defines these.

timespec time_modified(const struct stat& status) noexcept;
void name_this_thread(const char* name) noexcept;

// Has the library outlast dlclose. False if that fails.
bool stay_loaded() noexcept;

}  // namespace lanemath::os
