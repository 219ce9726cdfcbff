// Waiting without futexes. Words share a few condition variables, by their addresses.
#include <algorithm>
#include <array>
#include <memory>

#include "dispatch/os/os.h"
#include "dispatch/os/posix.h"

namespace lanemath::os {
namespace {

// Not the standard library's, whose destructors would run at exit while workers still sleep here.
struct Room {
  pthread_mutex_t door = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t bell = PTHREAD_COND_INITIALIZER;
};

// A prime, since the workers' words lie a power of two apart.
constinit std::array<Room, 61> rooms;

Room& room_of(const Word& word) {
  return rooms[reinterpret_cast<std::uintptr_t>(&word) % rooms.size()];
}

// The child of a fork has none of the threads that were inside.
[[maybe_unused]] const bool survives_fork = call_in_forked_child([] { std::construct_at(&rooms); });

timespec time_after(std::chrono::nanoseconds span) {
  using std::chrono::seconds;
  // A span of centuries would overflow the sum, and a sleep may end early.
  span = std::min<std::chrono::nanoseconds>(span, std::chrono::hours(1));
  const std::chrono::nanoseconds time = std::chrono::system_clock::now().time_since_epoch() + span;
  return {time / seconds(1), (time % seconds(1)).count()};
}

}  // namespace

void sleep_on(const Word& word, std::uint32_t value,
              std::optional<std::chrono::nanoseconds> timeout) noexcept {
  const Uncancellable scope;
  Room& room = room_of(word);
  pthread_mutex_lock(&room.door);
  if (word == value) {
    if (timeout) {
      const timespec deadline = time_after(*timeout);
      pthread_cond_timedwait(&room.bell, &room.door, &deadline);
    } else {
      pthread_cond_wait(&room.bell, &room.door);
    }
  }
  pthread_mutex_unlock(&room.door);
}

// A thread that has seen the old value holds the door until it sleeps, so it cannot miss this.
void wake_all(const Word& word) noexcept {
  Room& room = room_of(word);
  pthread_mutex_lock(&room.door);
  pthread_mutex_unlock(&room.door);
  pthread_cond_broadcast(&room.bell);
}

}  // namespace lanemath::os
