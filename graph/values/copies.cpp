#include "graph/values/copies.h"

namespace lanemath::graph {
namespace {

class Turn {
 public:
  explicit Turn(std::atomic<bool>& is_in_use)
      : is_in_use_(is_in_use), is_ours_(!is_in_use.exchange(true)) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (is_ours_) {
      is_in_use_ = false;
    }
  }

  explicit operator bool() const { return is_ours_; }

 private:
  std::atomic<bool>& is_in_use_;
  bool is_ours_;
};

}  // namespace

std::shared_ptr<Memory> Copies::find(const Dims& key) {
  const Turn turn(is_in_use_);
  if (!turn) {
    return nullptr;
  }
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? nullptr : found->second.lock();
}

void Copies::add(const Dims& key, const std::shared_ptr<Memory>& copy) {
  if (const Turn turn(is_in_use_); turn) {
    std::erase_if(by_key_, [](const auto& entry) { return entry.second.expired(); });
    by_key_[key] = copy;
  }
}

}  // namespace lanemath::graph
