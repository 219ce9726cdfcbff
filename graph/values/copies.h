// The rearranged or converted copies that plans have made of one constant, so that they share them.
#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "graph/values/dims.h"

namespace lanemath::graph {

struct Memory;

// A thread that finds it in use goes without, so that none waits, even in a forked child.
class Copies {
 public:
  // Null if no plan has it any more.
  [[nodiscard]] std::shared_ptr<Memory> find(const Dims& key);
  void add(const Dims& key, const std::shared_ptr<Memory>& copy);

 private:
  std::atomic<bool> is_in_use_ = false;
  std::map<Dims, std::weak_ptr<Memory>> by_key_;
};

}  // namespace lanemath::graph
