#include "dispatch/runtime/cpu_quota.h"

#include <fstream>
#include <string>

namespace lanemath {
namespace {

namespace fs = std::filesystem;

// Version 2 has both numbers in one file, and version 1 has a file for each. No limit is "max"
// in the first and -1 in the second.
std::optional<double> quota_of(const fs::path& group) {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) {
    return std::nullopt;
  }
  return static_cast<double>(quota) / static_cast<double>(period);
}

}  // namespace

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> least;
  std::ifstream memberships(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;  // empty in version 2
  std::string path;
  while (std::getline(memberships, number, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, path)) {
    // Every ancestor limits us too. In a container, the top one is often the only one visible.
    const fs::path mount = root / "sys/fs/cgroup" / controllers;
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_of(mount / group); quota && (!least || *quota < *least)) {
        least = quota;
      }
      if (group.empty()) {
        break;
      }
    }
  }
  return least;
}

}  // namespace lanemath
