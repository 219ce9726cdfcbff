#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "dispatch/os/os.h"
#include "tests/support/catch.h"

namespace {

namespace fs = std::filesystem;

// 0 stands for no limit.
double quota_given(const std::map<std::string, std::string>& files) {
  const fs::path root = fs::temp_directory_path() / ("lanemath-cgroup-" + std::to_string(getpid()));
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const double quota = lanemath::os::cpu_quota(root.string()).value_or(0);
  fs::remove_all(root);
  return quota;
}

}  // namespace

TEST_CASE("the CPU quota of a version 2 control group is the least of its ancestors'") {
  CHECK(quota_given(
            {{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "150000 100000\n"}}) == 1.5);
  CHECK(quota_given({{"proc/self/cgroup", "0::/pod/a:b\n"},
                     {"sys/fs/cgroup/cpu.max", "max 100000\n"},
                     {"sys/fs/cgroup/pod/cpu.max", "200000 100000\n"},
                     {"sys/fs/cgroup/pod/a:b/cpu.max", "400000 100000\n"}}) == 2);
}

TEST_CASE("a version 1 container sees its own quota at the top of the mount") {
  CHECK(quota_given({{"proc/self/cgroup", "5:memory:/docker/1\n4:cpu,cpuacct:/docker/1\n0::/\n"},
                     {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                     {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}) == 0.5);
}

TEST_CASE("a version 1 quota is found however its controllers are listed and mounted") {
  const std::string listed = GENERATE("cpuacct,cpu", "cpu,cpuacct");
  const std::string mount = GENERATE("cpuacct,cpu", "cpu,cpuacct", "cpu");
  CHECK(quota_given({{"proc/self/cgroup", "7:cpuset:/other\n4:" + listed + ":/job\n"},
                     {"sys/fs/cgroup/" + mount + "/other/cpu.cfs_quota_us", "10000\n"},
                     {"sys/fs/cgroup/" + mount + "/other/cpu.cfs_period_us", "100000\n"},
                     {"sys/fs/cgroup/" + mount + "/job/cpu.cfs_quota_us", "300000\n"},
                     {"sys/fs/cgroup/" + mount + "/job/cpu.cfs_period_us", "100000\n"}}) == 3);
}

TEST_CASE("without a limit there is no CPU quota") {
  CHECK(quota_given({}) == 0);
  CHECK(quota_given({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}) ==
        0);
  CHECK(quota_given({{"proc/self/cgroup", "1:cpu:/\n"},
                     {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                     {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}) == 0);
}
