#include "bench/harness/case.h"

#include <unistd.h>

namespace bench {

Demand reading(double bytes) {
  const auto fits = [=](int cache) { return bytes <= static_cast<double>(sysconf(cache)); };
  if (fits(_SC_LEVEL1_DCACHE_SIZE)) return {"read-l1", bytes};
  if (fits(_SC_LEVEL2_CACHE_SIZE)) return {"read-l2", bytes};
  if (fits(_SC_LEVEL3_CACHE_SIZE)) return {"read-l3", bytes};
  return {"read-memory", bytes};
}

Race& Race::python(const std::string& module, const std::string& contender) {
  entries_.push_back({.contender = contender, .python_module = module});
  return *this;
}

Race& Race::enter(const std::string& contender, const Body& body) {
  entries_.push_back({.contender = contender, .body = body});
  return *this;
}

std::deque<Race>& races() {
  static std::deque<Race> all;
  return all;
}

Race& add(Case subject) { return races().emplace_back(std::move(subject)); }

}  // namespace bench
